//! The models of one run: which does what, what they spend, and the run's trace.

mod aides;
mod tracing;

use std::rc::Rc;

use agent::{
    Profile,
    routing::{Generation, Meter, book},
};
use async_trait::async_trait;
use protocol::{
    chat::ChatId,
    model::{Delta, ModelError, ModelErrorKind, Prompt, Reply},
    provider::ModelName,
    routing::{Spend, Workload},
};

pub use self::aides::Sighted;
use self::tracing::Tracer;
use crate::{
    chats::LiveChat,
    platform,
    providers::{self, Choice},
    worker::worker,
};

/// Make one for each run. Its clones share one cap, and the trace is sent when the last is dropped.
#[derive(Clone)]
pub struct Router(Rc<Shared>);

struct Shared {
    chat: ChatId,
    /// The chat's own model.
    own: Choice,
    meter: Meter,
    tracer: Tracer,
}

/// A model whose calls are counted, capped and traced.
#[derive(Clone)]
pub struct Metered {
    pub profile: Profile,
    model: providers::Model,
    name: ModelName,
    workload: Workload,
    router: Router,
}

impl Router {
    pub fn new(chat: &LiveChat, own: Choice) -> Self {
        let (meter, tracer) = (Meter::default(), Tracer::start(chat));
        Router(Rc::new(Shared { chat: chat.id.clone(), own, meter, tracer }))
    }

    pub async fn model(&self, workload: Workload) -> Result<Metered, ModelError> {
        let choice = self.choice(workload);
        let mut model = worker().providers.model(&choice).await?;
        // Many local servers do not say whether a model sees, but the user who routed it knows.
        model.profile.vision |= workload == Workload::Vision && !model.blind;
        let (profile, router) = (model.profile, self.clone());
        Ok(Metered { profile, model, name: choice.name, workload, router })
    }

    /// Whether another model than the chat's own has this work.
    fn delegates(&self, workload: Workload) -> bool {
        self.choice(workload).name != self.0.own.name
    }

    fn choice(&self, workload: Workload) -> Choice {
        let (settings, own) = (worker().settings.get(), &self.0.own);
        let name = settings.route(workload, &own.name);
        // A client that brings its own address or key gets that one model for everything.
        if name == own.name || own.account != settings.account(own.name.provider) {
            return own.clone();
        }
        Choice { account: settings.account(name.provider), name, tier: None }
    }

    fn chat(&self) -> Option<Rc<LiveChat>> {
        worker().chats.loaded(&self.0.chat)
    }
}

impl Metered {
    /// Pausing drops the run, so this never returns to a model that leads one. The others work
    /// inside a tool call, which must end first.
    async fn obey_cap(&self) -> Result<(), ModelError> {
        let cap = worker().settings.get().routing.cap;
        let Some(message) = self.router.0.meter.reached(cap) else { return Ok(()) };
        if matches!(self.workload, Workload::Acting | Workload::Repair) {
            self.router.chat().inspect(|chat| chat.pause(&message));
            std::future::pending::<()>().await;
        }
        Err(ModelError { kind: ModelErrorKind::Other, message: "The task is at its cap.".into() })
    }

    fn count(&self, prompt: Prompt<'_>, reply: &mut Reply) {
        let price = worker().settings.get().routing.prices.get(&self.name.to_string()).copied();
        let usage = Meter::read(prompt, reply, price);
        reply.usage = usage;
        if !self.model.local {
            self.router.0.meter.add(usage);
        }
        let unpriced = !self.model.local && price.is_none() && usage.cost == 0.0;
        let spend = Spend { workload: self.workload, model: self.name.clone(), usage, unpriced };
        if let Some(chat) = self.router.chat() {
            chat.conversation.change(|chat| book(chat, spend));
        }
    }
}

#[async_trait(?Send)]
impl agent::Model for Metered {
    async fn complete(
        &self,
        prompt: Prompt<'_>,
        on_delta: &mut dyn for<'a> FnMut(Delta<'a>),
    ) -> Result<Reply, ModelError> {
        self.obey_cap().await?;
        let tracer = &self.router.0.tracer;
        let span = tracer.open(Generation {
            workload: self.workload,
            model: self.name.clone(),
            started: platform::now(),
            ended: None,
            usage: Default::default(),
            calls: Vec::new(),
            error: None,
        });
        let mut result = self.model.complete(prompt, on_delta).await;
        match &mut result {
            Ok(reply) => self.count(prompt, reply),
            // The gate only asks more often without its judge, so nothing else would say why.
            Err(error) if self.workload == Workload::Judging => {
                self.router.report(self.workload, error)
            }
            Err(_) => {}
        }
        tracer.close(span, &result);
        result
    }
}
