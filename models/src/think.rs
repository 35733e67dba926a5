//! Separates reasoning that a model writes between tags from its answer.

use protocol::model::Delta;

const OPENERS: [&str; 5] = ["<think>", "<thinking>", "<thought>", "<reasoning>", "[think]"];
const CLOSERS: [&str; 5] = ["</think>", "</thinking>", "</thought>", "</reasoning>", "[/think]"];

#[derive(Default)]
pub(crate) struct ThinkFilter {
    answer: String,
    /// What may yet turn out to be a tag.
    held: String,
    /// What has been sorted but not yet passed on.
    pending: String,
    reasoning: bool,
    seen_a_tag: bool,
    in_code: bool,
    /// The answer's last character that is not a space.
    last_mark: Option<char>,
}

impl ThinkFilter {
    pub fn push(&mut self, text: &str, emit: &mut dyn FnMut(Delta<'_>)) {
        for c in text.chars() {
            if matches!(c, '<' | '[') {
                self.release();
            }
            self.held.push(c);
            self.judge(emit);
        }
        self.flush(emit);
    }

    pub fn is_reasoning(&self) -> bool {
        self.reasoning
    }

    /// The answer, without any reasoning.
    pub fn finish(mut self, emit: &mut dyn FnMut(Delta<'_>)) -> String {
        self.release();
        self.flush(emit);
        self.answer
    }

    fn judge(&mut self, emit: &mut dyn FnMut(Delta<'_>)) {
        if !self.held.starts_with(['<', '[']) {
            return self.release();
        }
        let held = self.held.to_ascii_lowercase();
        let openers: &[&str] = if self.may_open() { &OPENERS } else { &[] };
        let closers: &[&str] = if self.may_close() { &CLOSERS } else { &[] };
        match openers.iter().chain(closers).find(|tag| tag.starts_with(&held)) {
            None => self.release(),
            Some(tag) if *tag == held => {
                self.flush(emit);
                self.held.clear();
                let opens = openers.contains(tag);
                if !opens && !self.reasoning {
                    // The chat template wrote the opening tag, so all so far was reasoning.
                    self.answer.clear();
                    self.last_mark = None;
                }
                (self.reasoning, self.seen_a_tag) = (opens, true);
            }
            Some(_) => {}
        }
    }

    /// A tag in code, in JSON or in mid-sentence is being quoted, and is part of the answer.
    fn may_open(&self) -> bool {
        !self.reasoning && self.is_between_sentences() && !self.is_verbatim()
    }

    fn is_between_sentences(&self) -> bool {
        matches!(self.last_mark, None | Some('\n' | '.' | '!' | '?'))
    }

    fn may_close(&self) -> bool {
        let mid_sentence = self.answer.ends_with(' ') && !self.is_between_sentences();
        let unopened = !self.seen_a_tag && !mid_sentence && !self.answer.ends_with(['"', '\'']);
        self.reasoning || (unopened && !self.is_verbatim())
    }

    fn is_verbatim(&self) -> bool {
        self.in_code || self.answer.starts_with(['{', '['])
    }

    fn release(&mut self) {
        for c in self.held.drain(..) {
            if !self.reasoning {
                if self.answer.is_empty() && c.is_whitespace() {
                    continue;
                }
                self.answer.push(c);
                self.in_code ^= c == '`';
                self.last_mark = if c == ' ' { self.last_mark } else { Some(c) };
            }
            self.pending.push(c);
        }
    }

    fn flush(&mut self, emit: &mut dyn FnMut(Delta<'_>)) {
        match self.pending.as_str() {
            "" => {}
            text if self.reasoning => emit(Delta::Reasoning(text)),
            text => emit(Delta::Text(text)),
        }
        self.pending.clear();
    }
}
