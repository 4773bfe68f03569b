//! Translates one set of Claude Code's project files for the other hosts.

use serde::Serialize;

use super::disk::Disk;
use super::own_setup::OWN_NAME;
use super::placement::{PROJECT_PLACES, ProjectPlacement, SHARED_SKILLS};
use super::setup::{SKILLS, Setup};
use super::wanted::Wanted;
use crate::generator::model::{Loss, LossKind, Plugin};
use crate::generator::render::Templates;
use crate::generator::source::Project;
use crate::generator::translate::output::{LossReason, WHOLE_FILE};
use crate::generator::translate::prose::PluginRoot;
use crate::generator::translate::skills::SkillWithInvocation;
use crate::generator::translate::view::View;
use crate::generator::translate::{self, Names, Naming, Output};
use crate::generator::tree::{RelPath, Tree};
use crate::protocol::Host;

/// The shared skills are written once for all hosts, so they keep Claude Code's names for tools.
const SHARED_NAMING: Naming =
    Naming { qualify: |_kind, _plugin, local| local.to_owned(), sigil: "/", fills_placeholders: false, mcp_tool: None };

const ONE_FOLDER_FOR_ALL: LossReason = LossReason {
    kind: LossKind::Component,
    effect: "A link makes .claude/skills and .agents/skills one folder, so Claude Code would load a copy for the other \
        hosts too. None is written.",
    remedy: "Make the command a skill, or remove the link.",
};

#[derive(Serialize)]
struct SharedSkill<'a>(SkillWithInvocation<'a>);

impl View for SharedSkill<'_> {
    const TEMPLATE: &'static str = "project/skill.md";
    const NAME: &'static str = "skill";
}

pub(super) struct Translation<'a> {
    pub(super) project: &'a Project,
    pub(super) hosts: &'a [Host],
    pub(super) templates: &'a Templates,
    pub(super) disk: &'a Disk<'a>,
}

impl Translation<'_> {
    pub(super) fn add(&self, setup: &Setup, wanted: &mut Wanted) {
        let mut diagnostics = Vec::new();
        let plugin = setup.load(self.project, &mut diagnostics);
        // The team can do nothing about a warning for the files that a plugin was unpacked into.
        diagnostics.retain(|diagnostic| setup.name == OWN_NAME || diagnostic.is_error());
        wanted.diagnostics.extend(diagnostics);
        let Some(plugin) = plugin else { return };
        let user_only_skills = self.add_shared_skills(&plugin, wanted);

        // The translators get the plugin once more, without what the shared folder has already.
        let mut repeated_diagnostics = Vec::new();
        let Some(mut rest) = setup.load(self.project, &mut repeated_diagnostics) else { return };
        rest.prompts.clear();
        rest.named_files.clear();
        for &host in self.hosts {
            let Some(place) = PROJECT_PLACES.get(host) else { continue };
            let names = Names::assign(host, &[&plugin], &mut wanted.diagnostics);
            let mut out = Output::new(host, &rest, &names, &self.project.config);
            out.files.clear();
            translate::translator(host).plugin(&mut out);
            out.lose_omissions();
            let (files, mut losses) = self.render(out, wanted);
            // A project's server starts in the project on every host.
            losses.retain(|loss| loss.code != LossKind::McpFolder);

            let mut placement = ProjectPlacement {
                host,
                plugin: &plugin,
                files,
                losses,
                user_only_skills: &user_only_skills,
                disk: self.disk,
                wanted,
            };
            place(&mut placement);
            let losses = placement.losses;
            wanted.losses.extend(losses);
        }
    }

    /// Writes each skill and command as a skill of the standard, and returns the names of those that only a person may start.
    fn add_shared_skills(&self, plugin: &Plugin, wanted: &mut Wanted) -> Vec<String> {
        let readers: Vec<Host> = self.hosts.iter().copied().filter(|host| !host.is_native()).collect();
        let Some(&any_reader) = readers.first() else { return Vec::new() };
        let names = Names::assign_by(SHARED_NAMING, any_reader, &[plugin], &mut wanted.diagnostics);
        let mut out = Output::new(any_reader, plugin, &names, &self.project.config);
        out.files.retain(|path, _| path.name() != "SKILL.md");
        let mut user_only_skills = Vec::new();
        for prompt in &plugin.prompts {
            let name = out.name(prompt.kind, &prompt.name);
            let folder = RelPath::of(SHARED_SKILLS).join(name);
            if !prompt.model_invocable {
                user_only_skills.push(name.to_owned());
            }
            if self.leads_into_shared_folder(prompt.path.as_str())
                || self.is_same_file(&prompt.path, &folder.join("SKILL.md"))
            {
                continue;
            }
            if self.leads_into_shared_folder(SKILLS) {
                out.lose(&ONE_FOLDER_FOR_ALL, &prompt.path, WHOLE_FILE);
                continue;
            }
            out.copy_skill_files(prompt, &folder);
            let mut skill = out.skill_with_invocation(prompt, name);
            out.enforce_standard_limits(&mut skill.standard, &prompt.path);
            let body = out.static_prompt_body(prompt, &folder, PluginRoot::RelativeTo(&folder));
            out.write_component(folder.join("SKILL.md"), &prompt.path, &SharedSkill(skill), body);
            let no_translated_keys = &[];
            out.lose_prompt_fields(prompt, no_translated_keys);
        }
        out.files.retain(|path, _| path.is_within(SHARED_SKILLS));
        let (files, losses) = self.render(out, wanted);
        for (path, file) in files {
            wanted.add_file(path, file);
        }
        for host in readers {
            wanted.losses.extend(losses.iter().map(|loss| Loss { host, ..loss.clone() }));
        }
        user_only_skills
    }

    /// A team may have linked Claude Code's skills and the shared ones already. Writing there would replace the source.
    fn leads_into_shared_folder(&self, path: &str) -> bool {
        let both = self.disk.real_path(path).zip(self.disk.real_path(SHARED_SKILLS));
        both.is_some_and(|(path, shared_folder)| path.starts_with(shared_folder))
    }

    fn is_same_file(&self, one: &RelPath, other: &RelPath) -> bool {
        let real_path = self.disk.real_path(one.as_str());
        real_path.is_some() && real_path == self.disk.real_path(other.as_str())
    }

    fn render(&self, out: Output<'_>, wanted: &mut Wanted) -> (Tree, Vec<Loss>) {
        let Output { host, plugin, mut files, documents, losses, diagnostics, .. } = out;
        wanted.diagnostics.extend(diagnostics);
        for document in documents {
            match self.templates.document(host, plugin, document) {
                Ok(file) => files.extend([file]),
                Err(error) => wanted.diagnostics.push(error),
            }
        }
        (files, losses)
    }
}
