//! What a message's directives mean: what stops the turn, what is stored, and what holds for this message.

use std::borrow::Cow;

use thinkdial_plugin_api::is_space;

use super::{
    Sender, TurnRequest,
    replies::{self, Speaker},
};
use crate::{
    FastMode, Level, ReasoningVisibility, Result, Settings, Source, TraceLevel,
    choice::{Choices, Chosen},
    directive::{Action, Directives, Parsed},
    policy,
    session::{Change, Session, SessionPatch},
};

pub(super) struct Orders<'a> {
    sender: Sender,
    directives: Directives,
    form: Form<'a>,
    /// Whether the sender typed a `/trace` that they may not use. It is not among the directives.
    trace_refused: bool,
    /// The caller's choices for this turn, which outrank inline directives.
    thinking: Option<Level>,
    fast: Option<FastMode>,
}

#[derive(PartialEq)]
enum Form<'a> {
    /// Nothing but directives, which are stored.
    DirectivesOnly,
    /// The same, with `/status`.
    Status,
    /// Text for the model. Any directives hold for it alone.
    Prompt(Cow<'a, str>),
}

/// A reply that is all that comes of a message.
pub(super) struct Halt {
    pub(super) reply: String,
    pub(super) is_error: bool,
}

impl<'a> Orders<'a> {
    /// `parsed` is `None` for a sender who has no directives.
    pub(super) fn read(request: &TurnRequest<'a>, parsed: Option<Parsed<'a>>) -> Orders<'a> {
        let (mut directives, form) = match parsed {
            None => (Directives::default(), Form::Prompt(request.text.into())),
            Some(parsed) if parsed.directive_only => (parsed.directives, Form::DirectivesOnly),
            Some(parsed) if is_status(&parsed.text) => (parsed.directives, Form::Status),
            Some(parsed) => (parsed.directives, Form::Prompt(parsed.text)),
        };
        let is_prompt = matches!(form, Form::Prompt(_));
        let (thinking, fast) = (request.thinking.filter(|_| is_prompt), request.fast.filter(|_| is_prompt));
        directives.think.take_if(|action| thinking.is_some() && change(Some(action)) != Change::Keep);
        directives.fast.take_if(|action| fast.is_some() && change(Some(action)) != Change::Keep);
        let trace_refused = directives.trace.take_if(|_| !request.sender.may_trace()).is_some();
        Orders { sender: request.sender, directives, form, trace_refused, thinking, fast }
    }

    fn is_inline(&self) -> bool {
        matches!(self.form, Form::Prompt(_))
    }

    /// All or nothing: the first reason why nothing is to be stored or sent.
    pub(super) fn halt(&self, speaker: &Speaker<'_>, standing: &Settings) -> Option<Halt> {
        if !self.is_inline() {
            if self.trace_refused {
                return Some(Halt { reply: replies::TRACE_RESTRICTED.into(), is_error: true });
            }
            if let Some(reply) = speaker.first_answer(&self.directives, standing) {
                return Some(Halt { reply, is_error: false });
            }
        }
        // Past the operator's ceiling only a typed level is refused. The caller's is lowered, with a note.
        let ceiling = speaker.subject.agent.limits().thinking_max;
        let given = self.thinking.filter(|&level| !ceiling.is_some_and(|ceiling| policy::is_above(level, ceiling)));
        let level = given.or(change(self.directives.think.as_ref()).applied_to(None));
        let fast = change(self.directives.fast.as_ref()).applied_to(None);
        let refusal = level.and_then(|level| speaker.refuse_level(level)).or_else(|| speaker.refuse_fast(fast?));
        refusal.map(|reply| Halt { reply, is_error: true })
    }

    /// What a message of directives alone stores, if anything.
    pub(super) fn patch(&self) -> Option<SessionPatch> {
        let Directives { think, fast, verbose, trace, reasoning } = &self.directives;
        let patch = (!self.is_inline()).then(|| SessionPatch {
            thinking_level: change(think.as_ref()),
            fast_mode: change(fast.as_ref()),
            verbose_level: change(verbose.as_ref().filter(|_| self.sender.may_store_verbosity())),
            trace_level: change(trace.as_ref()),
            reasoning_level: change(reasoning.as_ref()),
            ..SessionPatch::default()
        });
        patch.filter(|patch| *patch != SessionPatch::default())
    }

    /// The session's choices as this sender has them, whatever the message says.
    pub(super) fn standing(&self, session: &Session) -> Choices {
        let mut choices = Choices::of(session);
        if !self.sender.may_trace() {
            choices.trace = Some((TraceLevel::Off, Source::Fallback));
        }
        if self.sender == Sender::Unauthorized {
            choices.reasoning = Some((ReasoningVisibility::Off, Source::Fallback));
        }
        choices
    }

    /// The message's choices over the session's.
    pub(super) fn over(&self, session: &Session) -> Choices {
        let Directives { think, fast, verbose, trace, reasoning } = &self.directives;
        let source = if self.is_inline() { Source::Inline } else { Source::Session };
        let verbose_source = if self.sender.may_store_verbosity() { source } else { Source::Inline };
        let standing = self.standing(session);
        Choices {
            thinking: self.thinking.map(|level| (level, source)).or(lay_over(think, source, standing.thinking)),
            fast: self.fast.map(|mode| (mode, source)).or(lay_over(fast, source, standing.fast)),
            verbose: lay_over(verbose, verbose_source, standing.verbose),
            trace: lay_over(trace, source, standing.trace),
            reasoning: lay_over(reasoning, source, standing.reasoning),
        }
    }

    /// What to say of a message that was not halted, given the settings that came of it.
    pub(super) fn reply(
        &self,
        speaker: &Speaker<'_>,
        settings: &Settings,
        session: &Session,
    ) -> Result<Option<String>> {
        if self.is_inline() && !self.trace_refused && self.directives == Directives::default() {
            return Ok(None);
        }
        let verbose_is_kept = self.is_inline() || self.sender.may_store_verbosity();
        let lines = [
            self.trace_refused.then(|| replies::TRACE_RESTRICTED.into()),
            speaker.first_answer(&self.directives, settings),
            speaker.confirm(&self.directives, verbose_is_kept)?,
            (self.form == Form::Status).then(|| speaker.status(settings, &session.plugin_lines)),
        ];
        Ok(lines.into_iter().flatten().reduce(|all, line| all + "\n" + &line))
    }

    pub(super) fn prompt(self) -> Option<String> {
        if let Form::Prompt(text) = self.form { Some(text.into_owned()) } else { None }
    }
}

fn change<T: Copy>(action: Option<&Action<T>>) -> Change<T> {
    match action {
        Some(&Action::Set(value)) => Change::Set(value),
        Some(Action::Clear) => Change::Clear,
        _ => Change::Keep,
    }
}

fn lay_over<T: Copy>(action: &Option<Action<T>>, source: Source, below: Chosen<T>) -> Chosen<T> {
    match change(action.as_ref()) {
        Change::Set(value) => Some((value, source)),
        Change::Clear => None,
        Change::Keep => below,
    }
}

/// Whether the text is `/status`, perhaps addressed to the bot.
fn is_status(text: &str) -> bool {
    let is_bot = |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    text.trim_matches(is_space).split_at_checked("/status".len()).is_some_and(|(name, rest)| {
        name.eq_ignore_ascii_case("/status") && (rest.is_empty() || rest.strip_prefix('@').is_some_and(is_bot))
    })
}
