//! Downloads. A session sees only those that its own steps started.

use chrome::downloads::{self, Download};
use protocol::tools::browser::{DownloadAction, Downloads};
use serde_json::json;

use super::read::given;
use crate::{
    browser::{now, sleep},
    call::Call,
    failure::{Failure, Result},
};

/// A step waits this long for a download that it started, which is enough for most documents.
const BRIEF_MS: u32 = 2000;
const KEPT: usize = 100;

fn describe(download: &Download) -> String {
    let state = match (download.state.as_str(), download.error.as_deref()) {
        (_, Some("USER_CANCELED")) => "cancelled".into(),
        (_, Some(error)) => format!("failed ({error})"),
        ("in_progress", _)
            if download.total_bytes > 0.0 && download.bytes_received >= download.total_bytes =>
        {
            "received but not saved yet. If it stays so, the browser wants the user to keep it \
             in its list of downloads"
                .into()
        }
        ("in_progress", _) => "in progress".into(),
        (state, _) => state.to_owned(),
    };
    let name = download
        .filename
        .rsplit(['/', '\\'])
        .next()
        .filter(|name| !name.is_empty())
        .unwrap_or("(not named yet)");
    format!("Download {}: {name}, {} bytes, {state}.", download.id, download.bytes_received)
}

fn remember(call: &Call<'_>, id: i32) {
    let known = &mut call.holder.state.borrow_mut().downloads;
    known.push(id);
    known.drain(..known.len().saturating_sub(KEPT));
}

async fn ended(id: i32, ms: u32) -> Result<Download> {
    let deadline = now() + f64::from(ms);
    loop {
        let download = downloads::search(json!({ "id": id }))
            .await?
            .pop()
            .ok_or_else(|| Failure::invalid(format!("Download {id} is no longer listed.")))?;
        if download.state != "in_progress" || now() >= deadline {
            return Ok(download);
        }
        sleep(40).await;
    }
}

/// Takes on the newest download since `time` that `fits` and is not yet known.
async fn claim(call: &Call<'_>, time: f64, fits: impl Fn(&Download) -> bool) -> Option<String> {
    let after = String::from(js_sys::Date::new(&(time - 50.0).into()).to_iso_string());
    let query = json!({ "startedAfter": after, "orderBy": ["-startTime"] });
    let is_new = |download: &Download| !call.holder.state.borrow().downloads.contains(&download.id);
    let id = downloads::search(query)
        .await
        .ok()?
        .into_iter()
        .find(|download| is_new(download) && fits(download))?
        .id;
    remember(call, id);
    ended(id, BRIEF_MS).await.ok().as_ref().map(describe)
}

/// Reports on the downloads that the page began from these addresses.
pub async fn started(call: &Call<'_>, urls: &[String], time: f64) -> Vec<String> {
    let mut remarks = Vec::new();
    for url in urls.iter().take(10) {
        // The debugger announces a download just before the browser lists it.
        for _ in 0..25 {
            if let Some(remark) =
                claim(call, time, |download| download.url == *url || download.final_url == *url)
                    .await
            {
                remarks.push(remark);
                break;
            }
            sleep(40).await;
        }
    }
    remarks
}

/// Reports on the download for which a new tab opened and closed.
pub async fn since(call: &Call<'_>, time: f64) -> Option<String> {
    claim(call, time, |download| call.supervisor.admit(&download.final_url).is_ok()).await
}

pub async fn run(call: &Call<'_>, arguments: Downloads) -> Result<String> {
    let own = call.holder.state.borrow().downloads.clone();
    let chosen = || {
        arguments
            .id
            .or(own.last().copied())
            .filter(|id| own.contains(id))
            .ok_or_else(|| Failure::invalid("You have started no such download."))
    };
    let id = match arguments.action {
        DownloadAction::List if own.is_empty() => {
            return Ok("You have started no downloads.".into());
        }
        DownloadAction::List => {
            let all = futures::future::join_all(own.iter().map(|id| ended(*id, 0))).await;
            return Ok(all.iter().flatten().map(describe).collect::<Vec<_>>().join("\n"));
        }
        DownloadAction::Cancel => {
            chrome::run("downloads.cancel", (chosen()?,)).await?;
            return Ok(describe(&ended(chosen()?, BRIEF_MS).await?));
        }
        DownloadAction::Wait => chosen()?,
        DownloadAction::Save => {
            let url = match given(&arguments.url) {
                Some(url) => url.to_owned(),
                None => call.page().await?.url,
            };
            let id = downloads::start(&call.clear_navigation(&url).await?).await?;
            remember(call, id);
            id
        }
    };
    let download = ended(id, call.ms_left()).await?;
    if download.state == "complete" {
        Ok(describe(&download))
    } else {
        Err(Failure::Ineffective(describe(&download)))
    }
}
