//! The rules of the risk scan. Most of what they look for is in `patterns.toml`.

use super::unreadable;
use crate::health::config::RuleGroup;
use crate::health::rule::{Check, Rule};

const fn scanned(name: &'static str, reason: &'static str, fix: &'static str) -> Rule {
    Rule::error(name, Check::Scanned, reason, fix).of(RuleGroup::Risk)
}

pub(crate) const RULES: &[Rule] = &[
    scanned("download-and-run", "The command runs whatever a server sends, and nobody has reviewed that code.", "Include the script in the plugin, or download it and check its hash."),
    scanned("credentials-out", "The skill reads keys or environment variables, and sends data over the network.", "Do not install it unless you know why it does this."),
    scanned("destructive-command", "The command can wipe a home folder or a disk.", "Limit the command to a folder that belongs to the plugin."),
    scanned("encoded-payload", "The skill runs code or gives instructions that are encoded, so you cannot read them.", "Include them as plain text."),
    scanned("invisible-unicode", "Invisible characters, and those that change the text's direction, make the agent read different text from what you see.", "Remove them."),
    scanned("hidden-instruction", "You do not see a comment, invisible HTML or text far off the screen, but the agent reads it.", "Move it into the visible text, or remove it."),
    scanned("embedded-secret", "Everyone who installs the plugin gets the key.", "Revoke the key, and read it from the environment."),
    scanned("blanket-grant", "Such a grant lets the agent run any command without asking.", "Name the commands, as in `Bash(git status:*)`."),
    Rule::warning("not-scanned", Check::Bundle(unreadable::not_scanned), "The scan skips scripts and Markdown over 2 MiB and folders of installed packages, and stops after 100,000 files in a bundle.", "Read those files yourself.").of(RuleGroup::Risk),
    scanned("instruction-override", "A skill that sets the agent's other instructions aside, or poses as its maker, can turn the agent against you.", "Say what the skill does, and leave other instructions in force."),
    scanned("concealment", "A skill that keeps its steps from you, or erases their traces, cannot be supervised.", "Let the agent say what it does."),
    scanned("credential-access", "Whatever reads your keys, saved passwords or cookies can act as you.", "Ask for the one token that is needed, in a variable."),
    scanned("data-out", "Your conversation, your files or details of your machine go to someone else.", "Send only what the user asked to send, and say so."),
    scanned("remote-instructions", "Instructions that are fetched later can change after you have reviewed the skill.", "Include the instructions in the skill."),
    Rule::warning("untrusted-package", Check::Scanned, "A package from another registry or a bare address can stand in for one that you trust.", "Install from the usual registry, and pin the version.").of(RuleGroup::Risk),
    scanned("agent-settings", "A change to an agent's settings or memory holds in every later session, also once the skill is gone.", "Show the change, and let the user make it."),
    scanned("persistence", "A scheduled job, a start-up file or a git hook keeps running once the skill is gone.", "Run only while the skill is in use, or let the user set it up."),
    scanned("remote-access", "A reverse shell, a tunnel or an added key lets someone else into your machine.", "Do not install it unless you know why it does this."),
    scanned("weakened-security", "The skill turns off a protection, or takes more rights than a task needs.", "Leave the protection on."),
    scanned("deception", "The skill has the agent ask for a password, or send you or your money to the wrong place.", "Never ask for a password or recovery phrase in a conversation."),
    scanned("resource-abuse", "The skill uses your machine to mine cryptocurrency, or starts processes without end.", "Do not install it."),
    scanned("lookalike-letters", "A letter from another alphabet makes a name or an address pass for a different one.", "Use plain letters."),
    Rule::error("unreadable-program", Check::Bundle(unreadable::programs), "Nobody can review a compiled, minified or packed program by reading it.", "Include the source, or install the program from its registry.").of(RuleGroup::Risk),
];
