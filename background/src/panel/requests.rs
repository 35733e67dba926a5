//! Answers the requests of our own pages.

use std::rc::Rc;

use agent::Profile;
use protocol::{
    file::{Dataset, Image},
    panel::{Opened, Request},
};
use serde::Serialize;
use serde_json::Value;

use super::View;
use crate::{
    Result,
    chats::{self, LiveChat},
    providers,
    worker::worker,
};

fn reply(value: impl Serialize) -> Result<Value> {
    Ok(serde_json::to_value(value).expect("replies are plain data"))
}

fn open(view: &View, chat: Rc<LiveChat>) -> Result<Value> {
    chats::show_next(&chat.id);
    view.chat.replace(Some(chat.id.clone()));
    worker().chats.evict();
    chat.refresh_profile();
    reply(Opened { state: chat.state(), entries: chat.conversation.entries().clone() })
}

pub(super) async fn handle(view: &View, request: Request) -> Result<Value> {
    let worker = worker();
    let (chats, clients) = (&worker.chats, &worker.clients);
    match request {
        Request::Open { chat: Some(chat) } => return open(view, chats.get(&chat).await?),
        Request::Open { chat: None } => return open(view, chats.last_shown().await?),
        Request::NewChat => return open(view, chats.create()),
        Request::ListChats { query } => return reply(chats::list(&query).await?),
        Request::RenameChat { chat, title } => {
            chats.get(&chat).await?.conversation.change(|chat| chat.title = title)
        }
        Request::DeleteChat { chat } => chats.delete(&chat).await?,
        Request::SaveDraft { chat, draft } => {
            chats.get(&chat).await?.conversation.change(|chat| chat.draft = draft)
        }
        Request::SaveEnclosures { chat, enclosures } => chats::enclose(chat, &enclosures),
        Request::Enclosures { chat } => return reply(chats::enclosures(chat).await?),
        Request::SetModel { chat, model } => {
            let chat = chats.get(&chat).await?;
            chat.conversation.change(|chat| chat.model = model);
            chat.refresh_profile();
        }
        Request::SetReadOnly { chat, read_only } => {
            chats.get(&chat).await?.conversation.change(|chat| chat.read_only = read_only);
        }
        Request::Send { chat, message } => {
            chats.get(&chat).await?.send(message)?;
            // The panel empties its box on the reply. A failed write is reported by itself.
            worker.db.flush().await.ok();
        }
        Request::Resend { chat, entry, text, shown } => {
            chats.get(&chat).await?.resend(entry, text, shown)?
        }
        Request::TakeQuote { window } => return reply(super::menu::take_quote(window)),
        Request::Reveal { refused } => super::opening::reveal(refused).await?,
        Request::Stop { chat } => chats.get(&chat).await?.stop(),
        Request::Pause { chat } => {
            chats.get(&chat).await?.pause("The tab is yours. Resume when you are ready.")
        }
        Request::Resume { chat, shown } => chats.get(&chat).await?.resume(shown),
        Request::Adopt { chat, tab } => chats.get(&chat).await?.adopt(tab).await?,
        Request::Release { chat } => chats.get(&chat).await?.release(),
        Request::Answer { approval, decision } => {
            worker.approvals.answer(&approval, decision, None).await?
        }
        Request::CheckAccess { url } => return reply(worker.settings.access(&url)),
        Request::Image { key } => return reply(chats::kept::<Image>(&key).await?),
        Request::Dataset { key } => return reply(chats::kept::<Dataset>(&key).await?),

        Request::Settings => return reply(&*worker.settings.with_first_model().await?),
        Request::SaveSettings { settings } => worker.settings.save(settings).await?,
        Request::ListModels { provider, account } => {
            return reply(worker.providers.client(provider, &account).await.list().await);
        }
        Request::TestModel { model, account } => {
            let _awake = crate::platform::keep_awake();
            let tested =
                worker.providers.client(model.provider, &account).await.test(&model.id).await;
            return reply(
                tested.map(|info| (info.clone(), Profile::new(model.provider, &info, None).tier)),
            );
        }
        Request::Library { request } => return providers::library::handle(request).await,
        Request::TestTracing { langfuse } => {
            let checked = models::langfuse::check(&providers::network(), &langfuse).await;
            checked.map_err(crate::Error::Invalid)?
        }
        Request::ListGrants => return reply(worker.grants.list()),
        Request::RevokeGrant { grant } => worker.grants.revoke(&grant).await?,
        Request::AuditLog => {
            return reply(crate::audit::latest(protocol::audit::MAX_RECORDS).await?);
        }
        Request::ClearAuditLog => crate::audit::clear().await?,
        Request::Logins { request } => return reply(crate::logins::handle(request).await?),
        Request::Backup { request } => return crate::backup::handle(request).await,

        Request::Procedures { request } => return crate::procedures::handle(request).await,
        Request::Memory { request } => return crate::memory::handle(request).await,

        Request::Relay { request } => crate::relay::handle(request).await?,
        Request::Outside { request } => return crate::outside::handle(request).await,

        Request::Clients => return reply(clients.state()),
        Request::Pair { client, allow } => clients.pair(&client, allow).await?,
        Request::TrustClient { client, answers_approvals } => {
            clients.trust(&client, answers_approvals).await?
        }
        Request::RevokeClient { client } => clients.revoke(&client).await?,
        Request::RevokeTab { client, tab } => clients.revoke_tab(&client, tab),
    }
    Ok(Value::Null)
}
