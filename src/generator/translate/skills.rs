//! Skills for the hosts that follow the Agent Skills standard, more or less strictly. A `Prompt` is a skill or a
//! command of the source. These hosts let the model call only skills, so a command becomes a skill too.

use serde::Serialize;

use super::carry::StandardSkill;
use super::output::{LossReason, Output};
use crate::generator::model::{Kind, LossKind, Prompt};
use crate::generator::tree::RelPath;

const SKILLS_FOLDER: &str = "skills";

// The standard's limits, in characters.
const MAX_DESCRIPTION: usize = 1024;
const MAX_COMPATIBILITY: usize = 500;

const DESCRIPTION_CUT: LossReason = LossReason {
    kind: LossKind::Description,
    effect: "The host refuses a skill whose description is longer than 1,024 characters, so it is cut there.",
    remedy: "Shorten it, and put the triggers first.",
};
const COMPATIBILITY_DROPPED: LossReason = LossReason {
    kind: LossKind::Field,
    effect: "The host refuses a skill whose `compatibility` is empty or longer than 500 characters, so it is dropped.",
    remedy: "Correct its length.",
};

/// Where a host finds a plugin's skills.
#[derive(Clone, Copy)]
pub(crate) enum SkillPlace {
    /// In any folder that the manifest lists.
    Listed,
    /// In any folder that is directly in `skills/`.
    InSkillsFolder,
    /// In the folder of `skills/` that has the skill's name.
    NamedFolder,
}

/// The standard frontmatter, and who may invoke the skill.
#[derive(Serialize)]
pub(crate) struct SkillWithInvocation<'a> {
    #[serde(flatten)]
    pub(crate) standard: StandardSkill<'a>,
    model_invocable: bool,
    user_invocable: bool,
    argument_hint: Option<&'a str>,
}

impl<'a> Output<'a> {
    /// Chooses the folder in which the host will find the prompt as a skill, and copies the skill's files there.
    pub(crate) fn place_skill(&mut self, prompt: &Prompt, place: SkillPlace) -> RelPath {
        let old_folder = prompt.path.parent();
        let has_own_folder = prompt.kind == Kind::Skill && !old_folder.is_root();
        let can_stay = match place {
            SkillPlace::Listed => has_own_folder,
            SkillPlace::InSkillsFolder => has_own_folder && old_folder.parent().as_str() == SKILLS_FOLDER,
            SkillPlace::NamedFolder => false,
        };
        let folder = if can_stay {
            old_folder
        } else {
            RelPath::of(SKILLS_FOLDER).join(self.local_name(prompt.kind, &prompt.name))
        };
        self.copy_skill_files(prompt, &folder);
        folder
    }

    /// The frontmatter of a skill that the host knows as `name`.
    pub(crate) fn skill_with_invocation(&self, prompt: &'a Prompt, name: &'a str) -> SkillWithInvocation<'a> {
        SkillWithInvocation {
            standard: self.standard_skill(prompt, name),
            model_invocable: prompt.model_invocable,
            user_invocable: prompt.user_invocable,
            argument_hint: prompt.argument_hint.as_deref(),
        }
    }

    /// Brings the frontmatter of the skill from `file` within the standard's limits, for a host that enforces them.
    pub(crate) fn enforce_standard_limits(&mut self, skill: &mut StandardSkill<'_>, file: &RelPath) {
        if skill.description.chars().count() > MAX_DESCRIPTION {
            skill.description = skill.description.chars().take(MAX_DESCRIPTION).collect();
            self.lose(&DESCRIPTION_CUT, file, "description");
        }
        if skill.compatibility.is_some_and(|text| !(1..=MAX_COMPATIBILITY).contains(&text.chars().count())) {
            skill.compatibility = None;
            self.lose(&COMPATIBILITY_DROPPED, file, "compatibility");
        }
    }
}

/// Whether the path is `skills/NAME/SKILL.md`, which a host that searches that folder loads.
pub(crate) fn is_in_skills_folder(path: &RelPath) -> bool {
    path.name() == "SKILL.md" && path.parent().parent().as_str() == SKILLS_FOLDER
}
