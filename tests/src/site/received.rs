//! A request as a site received it.

use axum::{
    body::{Body, Bytes, to_bytes},
    extract::Request,
    http::HeaderMap,
};
use serde_json::Value;
use url::form_urlencoded;

#[derive(Clone, Debug)]
pub struct Received {
    pub method: String,
    /// Without the query.
    pub path: String,
    /// Without the `?`, and still encoded.
    pub query: String,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// The decoded fields of the query and then of a form in the body, in order.
    pub fields: Vec<(String, String)>,
    pub uploads: Vec<Upload>,
}

/// A file of a multipart form.
#[derive(Clone, Debug)]
pub struct Upload {
    pub field: String,
    pub file_name: String,
    pub contents: Bytes,
}

impl Received {
    pub(super) async fn read(request: Request) -> anyhow::Result<Self> {
        let (head, body) = request.into_parts();
        let query = head.uri.query().unwrap_or_default();
        let mut received = Received {
            method: head.method.to_string(),
            path: head.uri.path().to_owned(),
            query: query.to_owned(),
            headers: head.headers,
            body: to_bytes(body, usize::MAX).await?,
            fields: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            uploads: Vec::new(),
        };
        let kind = received.header("content-type").unwrap_or_default();
        if kind.starts_with("application/x-www-form-urlencoded") {
            received.fields.extend(form_urlencoded::parse(&received.body).into_owned());
        } else if let Ok(boundary) = multer::parse_boundary(kind) {
            received.read_multipart(boundary).await?;
        }
        Ok(received)
    }

    async fn read_multipart(&mut self, boundary: String) -> multer::Result<()> {
        let stream = Body::from(self.body.clone()).into_data_stream();
        let mut parts = multer::Multipart::new(stream, boundary);
        while let Some(part) = parts.next_field().await? {
            let field = part.name().unwrap_or_default().to_owned();
            match part.file_name().map(str::to_owned) {
                Some(file_name) => {
                    self.uploads.push(Upload { field, file_name, contents: part.bytes().await? });
                }
                None => self.fields.push((field, part.text().await?)),
            }
        }
        Ok(())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The name by which the site was reached, without the port.
    pub fn host(&self) -> &str {
        self.header("host").and_then(|host| host.split(':').next()).unwrap_or_default()
    }

    /// The first value of a field that must be there.
    #[track_caller]
    pub fn field(&self, name: &str) -> &str {
        match self.fields.iter().find(|(field, _)| field == name) {
            Some((_, value)) => value,
            None => panic!("no field `{name}` among {:?}", self.fields),
        }
    }

    /// The fields, in a shape to compare with a literal.
    pub fn form(&self) -> Vec<(&str, &str)> {
        self.fields.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).expect("the body is JSON")
    }
}
