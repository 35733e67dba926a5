//! Writes to the extension's database behind the worker's back.

use serde_json::Value;

use crate::Browser;

impl Browser {
    /// Stores each member of `records` under its name, as the worker would have.
    pub async fn store_rows(&self, records: &Value) {
        let script = "records => new Promise(stored => {
            indexedDB.open('outrigger').onsuccess = ({target: {result: database}}) => {
                const writing = database.transaction('records', 'readwrite');
                for (const [key, value] of Object.entries(records))
                    writing.objectStore('records').put(JSON.stringify(value), key);
                writing.oncomplete = () => stored(database.close());
            };
        })";
        self.extension().run(&format!("({script})({records})")).await;
    }
}
