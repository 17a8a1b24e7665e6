//! The rules for a provider's hooks.

use thinkdial_plugin_api::{Body, Dialect, Fast, Request};

use super::{Menu, Report, Rule, odd};
use crate::{
    Error, Host, Level, MenuSource, ModelQuery, ModelRef, Policy, Row, ShapeOptions, Shaped, plugin::Plugin,
    subject::Subject,
};

/// A provider that no plugin owns, so that its requests go to the fallback for their dialect.
const STRANGER: &str = "any-provider";

/// How often a question is repeated. An answer that follows a hash map's order is often the same twice.
const REPEATS: usize = 3;

pub(super) fn check(host: &Host, id: &str, named: &[&str], report: &mut Report) {
    let state = host.state();
    let plugin = state.registry.plugins().iter().find(|plugin| plugin.id() == id).expect("a provider starts enabled");
    let (description, rows) = (plugin.description(), &plugin.library.rows);
    let dialects = description.request_fallbacks.iter().chain(&description.profile_fallbacks);
    let strangers: Vec<_> =
        dialects.map(|api| Row::new(STRANGER, api).reasoning(true).dialect(Dialect::new(api))).collect();
    let first = plugin.library.providers().next();
    if first.is_none() && strangers.is_empty() && description.runtimes.is_empty() && rows.is_empty() {
        report.note(Rule::Described, "it answers for nothing; give its Description a provider".into());
    }

    let mut models: Vec<_> = rows.iter().map(|row| ModelRef::new(row.provider(), row.id())).collect();
    models.extend(named.iter().map(|id| ModelRef::new(first.unwrap_or(STRANGER), id)));
    let mut run = |query: ModelQuery<'_>, rules: fn(&mut Trial<'_>) -> Checked| {
        // An id past the host's limit never reaches a plugin.
        let Ok(subject) = Subject::new(&state, query) else { return };
        let mut trial = Trial { subject, plugin, report };
        if let Err(error) = rules(&mut trial) {
            trial.note(Rule::NoFaults, error);
        }
    };
    for model in &models {
        run(model.into(), |trial| trial.list().and_then(|()| trial.in_full()));
    }
    for row in &strangers {
        run(ModelQuery::new(STRANGER, row.id()).catalog(&strangers[..]), |trial| trial.in_full());
    }
    // Each endpoint gets the ids that look like its own models.
    for endpoint in description.endpoints.iter().filter(|endpoint| !endpoint.ids.is_empty()) {
        let own = models.iter().filter(|model| endpoint.ids.contains(&model.provider));
        for id in odd::ids(own.map(|model| model.model.as_str())) {
            run(ModelQuery::new(&endpoint.ids[0], &id), |trial| trial.for_faults());
        }
    }
    for (stranger, id) in strangers.iter().flat_map(|row| odd::ids([].into_iter()).into_iter().map(move |id| (row, id)))
    {
        let mut row = Row::new(STRANGER, &id);
        row.merge(stranger, |_| true);
        run(ModelQuery::new(STRANGER, &id).catalog(&[row][..]), |trial| trial.for_faults());
    }
}

/// An error is the plugin's fault, and ends the trial of that model.
type Checked<T = ()> = Result<T, Error>;

/// The plugin, asked about one model.
struct Trial<'a> {
    subject: Subject<'a>,
    plugin: &'a Plugin,
    report: &'a mut Report,
}

impl Trial<'_> {
    fn note(&mut self, rule: Rule, problem: impl std::fmt::Display) {
        let id: String = self.subject.id.chars().take(80).flat_map(char::escape_debug).collect();
        // The author is the one who reads this.
        let problem = problem.to_string().replace("; report this to its author", "");
        self.report.note(rule, format!("for {}/{id}, {problem}", self.subject.provider));
    }

    fn list(&mut self) -> Checked {
        let policy = self.subject.policy()?;
        let (model, levels) = (self.subject.name().to_string(), policy.levels().map(|offer| offer.level).collect());
        self.report.models.push(Menu { model, levels, default_level: policy.default_level() });
        Ok(())
    }

    /// For a model that may not exist, which the plugin is free to refuse.
    fn for_faults(&mut self) -> Checked {
        let policy = self.policy()?;
        for level in policy.levels().map(|offer| Some(offer.level)).chain([None]) {
            let _ = self.shape(level, Fast::On, "{}")?;
        }
        let model = self.subject.context(self.plugin);
        self.plugin.call(|hooks| hooks.discovery(&model, "http://localhost"))?;
        self.plugin.call(|hooks| hooks.shape_launch(&model, policy.default_level(), &[])).map(drop)
    }

    fn in_full(&mut self) -> Checked {
        self.for_faults()?;
        let model = self.subject.context(self.plugin);
        for reply in odd::REPLIES {
            self.plugin.call(|hooks| hooks.read_discovery(&model, reply))?;
        }
        let policy = self.policy()?;
        for _ in 0..REPEATS {
            if Policy::build(&self.subject)? != policy {
                self.note(Rule::Deterministic, "the menu changes from one call to the next");
            }
        }
        // The host knows no vendor's fields, so the bodies are an empty one and what the level before made of it.
        let mut body = String::from("{}");
        for level in policy.levels().map(|offer| offer.level) {
            self.check_launch(level)?;
            match self.shape(Some(level), Fast::Unset, "{}")? {
                Ok(shaped) => {
                    self.check_is_sent(level, &shaped)?;
                    self.check_fast(level, &shaped)?;
                    self.check_repeats(level, "{}")?;
                    self.check_repeats(level, &std::mem::replace(&mut body, shaped.body))?;
                }
                Err(refusal) => self.note(Rule::LevelsShape, format_args!("{level} is refused: {refusal}")),
            }
        }
        Ok(())
    }

    /// The host passes over a default that is not offered, so this asks the hook itself.
    fn policy(&mut self) -> Checked<Policy> {
        let profile = self.plugin.call(|hooks| hooks.resolve_thinking_profile(&self.subject.context(self.plugin)))?;
        if let Some(level) = profile.and_then(|menu| menu.declared_default().filter(|&level| !menu.has(level))) {
            self.note(Rule::DefaultOffered, format_args!("the default is {level}, which the profile lacks"));
        }
        self.subject.policy()
    }

    /// The inner error is a refusal.
    fn shape(&self, level: Option<Level>, fast: Fast, body: &str) -> Checked<Result<Shaped, Error>> {
        let options = ShapeOptions { level, ..ShapeOptions::default() };
        match self.subject.shape_with(&options, self.subject.fit_exactly(level)?, fast, body.as_bytes()) {
            Err(fault @ Error::Plugin { .. }) => Err(fault),
            shaped => Ok(shaped),
        }
    }

    /// Declining is fine as long as somebody else sends the level.
    fn check_is_sent(&mut self, level: Level, shaped: &Shaped) -> Checked {
        // The plugin has claimed nothing about such a model.
        if self.subject.row.is_none() && self.subject.policy()?.source() == MenuSource::Generic {
            return Ok(());
        }
        let (model, dialect) = (self.subject.context(self.plugin), self.subject.dialect());
        let mut request = Request::new(model, Body::new(&|_| Vec::new()));
        (request.dialect, request.level, request.requested) = (dialect, Some(level), Some(level));
        // Without the bundled plugins there is no telling what the dialect's fallback would send.
        let is_sent = matches!(level, Level::Off | Level::Ultra)
            || shaped.body != "{}"
            || (dialect.is_some() && !cfg!(feature = "bundled"))
            || self.plugin.call(|hooks| hooks.shape_request(&request))?.is_some()
            || self.plugin.call(|hooks| hooks.shape_launch(&model, level, &[]))?.is_some();
        if !is_sent {
            self.note(Rule::LevelsShape, format_args!("{level} is declined, and no fallback sends it"));
        }
        Ok(())
    }

    fn check_fast(&mut self, level: Level, plain: &Shaped) -> Checked {
        let request = |shaped: Shaped| (shaped.body, shaped.headers);
        let fast = self.shape(Some(level), Fast::On, "{}")?.map(request).ok();
        let Some(fast) = fast.filter(|fast| *fast != request(plain.clone())) else { return Ok(()) };
        for mode in [Fast::Off, Fast::Forbidden] {
            if self.shape(Some(level), mode, "{}")?.map(request).as_ref() == Ok(&fast) {
                self.note(Rule::FastOnlyWhenOn, format_args!("Fast::{mode:?} makes the same request as Fast::On"));
            }
        }
        Ok(())
    }

    fn check_repeats(&mut self, level: Level, body: &str) -> Checked {
        for fast in [Fast::Unset, Fast::On] {
            let once = self.shape(Some(level), fast, body)?;
            for _ in 0..REPEATS {
                if self.shape(Some(level), fast, body)? != once {
                    self.note(
                        Rule::Deterministic,
                        format_args!("the edits for {level} change from one call to the next"),
                    );
                    return Ok(());
                }
            }
            let Ok(Shaped { body: once, .. }) = once else { continue };
            let twice =
                self.shape(Some(level), fast, &once)?.map_or_else(|error| error.to_string(), |twice| twice.body);
            if twice != once {
                self.note(Rule::Idempotent, format_args!("{level} gives {once} and then {twice}"));
            }
        }
        Ok(())
    }

    fn check_launch(&mut self, level: Level) -> Checked {
        let model = self.subject.context(self.plugin);
        let launch = |args: &[String]| self.plugin.call(|hooks| hooks.shape_launch(&model, level, args));
        let Some(once) = launch(&[])? else { return Ok(()) };
        if let Some(twice) = launch(&once.args)?.filter(|twice| twice.args != once.args) {
            self.note(
                Rule::Idempotent,
                format_args!("{level} launches with {:?} and then {:?}", once.args, twice.args),
            );
        }
        Ok(())
    }
}
