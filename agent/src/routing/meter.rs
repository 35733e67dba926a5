//! What a task has spent, and whether that has reached its cap.

use std::cell::Cell;

use protocol::{
    chat::Chat,
    model::{Message, Prompt, Reply, Usage},
    routing::{Cap, Price, Spend},
    text::estimate_tokens,
};

use crate::context;

/// How many cached tokens count as one against the cap. Every turn rereads the whole history, so
/// at full weight the cap would stop long tasks that cost little.
const CACHED_PER_TOKEN: u64 = 10;

#[derive(Default)]
pub struct Meter(Cell<Usage>);

impl Meter {
    /// A reply's usage: estimated if the server gave none, and at the user's price if it gave no
    /// cost.
    pub fn read(prompt: Prompt<'_>, reply: &Reply, price: Option<Price>) -> Usage {
        let mut usage = reply.usage;
        if usage.input + usage.output == 0 {
            let history: usize = prompt.messages.iter().map(context::message_tokens).sum();
            let standing = estimate_tokens(prompt.system) + context::tool_tokens(prompt.tools);
            usage.input = (standing + history) as u64;
            usage.output = context::message_tokens(&Message::Assistant(reply.turn.clone())) as u64;
        }
        if let Some(price) = price.filter(|_| usage.cost == 0.0) {
            let parts = [
                (usage.input.saturating_sub(usage.cached), price.input),
                (usage.cached, price.cached),
                (usage.output, price.output),
            ];
            usage.cost = parts.iter().map(|(tokens, price)| *tokens as f64 * price / 1e6).sum();
        }
        usage
    }

    pub fn add(&self, usage: Usage) {
        let mut spent = self.0.get();
        spent += usage;
        self.0.set(spent);
    }

    /// Why the next call must wait for the user, if it must.
    pub fn reached(&self, cap: Cap) -> Option<String> {
        let Usage { input, cached, output, cost } = self.0.get();
        let tokens = input.saturating_sub(cached) + cached / CACHED_PER_TOKEN + output;
        let by_cost = cap.dollars.filter(|cap| cost >= *cap).map(|cap| format!("${cap:.2}"));
        let by_tokens = cap.tokens.filter(|cap| tokens >= *cap).map(|cap| format!("{cap} tokens"));
        let limit = by_cost.or(by_tokens).filter(|_| tokens > 0)?;
        Some(format!("This task has reached its cap of {limit}. Resume to allow as much again."))
    }
}

/// Adds one call to a chat's totals.
pub fn book(chat: &mut Chat, call: Spend) {
    chat.usage += call.usage;
    let same = |line: &&mut Spend| line.workload == call.workload && line.model == call.model;
    match chat.spending.iter_mut().find(same) {
        Some(line) => {
            line.usage += call.usage;
            line.unpriced |= call.unpriced;
        }
        None => chat.spending.push(call),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRICE: Price = Price { input: 2.0, cached: 0.5, output: 10.0 };

    fn read(usage: Usage, price: Option<Price>) -> Usage {
        let prompt = Prompt {
            system: "Some standing instructions.",
            messages: &[],
            tools: &[],
            reply_schema: None,
            context_tokens: 0,
            max_output_tokens: 0,
        };
        Meter::read(prompt, &Reply { usage, ..Reply::default() }, price)
    }

    #[test]
    fn a_reported_cost_beats_the_users_price_and_none_is_invented() {
        let usage = Usage { input: 3_000_000, cached: 2_000_000, output: 100_000, cost: 0.0 };
        assert_eq!(read(usage, None).cost, 0.0);
        assert_eq!(read(usage, Some(PRICE)).cost, 4.0);
        assert_eq!(read(Usage { cost: 0.25, ..usage }, Some(PRICE)).cost, 0.25);
    }

    #[test]
    fn a_server_that_reports_no_usage_still_meets_the_cap() {
        let meter = Meter::default();
        meter.add(read(Usage::default(), None));
        assert!(meter.reached(Cap { tokens: Some(5), dollars: None }).is_some());
    }

    #[test]
    fn either_limit_stops_a_task_and_cached_tokens_weigh_little() {
        let meter = Meter::default();
        meter.add(Usage { input: 1_100, cached: 1_000, output: 50, cost: 0.5 });
        let reached = |tokens, dollars| meter.reached(Cap { tokens, dollars });
        assert_eq!(reached(Some(251), Some(0.51)), None);
        assert_eq!(reached(None, None), None);
        assert!(reached(Some(250), None).unwrap().contains("250 tokens"));
        assert!(reached(None, Some(0.5)).unwrap().contains("$0.5"));
    }
}
