//! Judges commands that write straight to a disk's device.

use crate::analysis::shell::Command;
use crate::base::wildcard::matches_any;
use crate::runtime::verdicts::{Objection, rules};

const DISKS: &str = "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/md* \
    /dev/dm-* /dev/mapper/*";
/// The programs that write to their device whatever their options are.
const FORMATTERS: &str = "mkfs* mke2fs mkswap mkdosfs newfs* blkdiscard pvcreate";
const ERASING_DISKUTIL_VERBS: &str = "erase* zeroDisk randomDisk secureErase partitionDisk reformat";
const ERASING_CMDLETS: &str = "format-volume clear-disk remove-partition";

/// Refuses a write to `paths` if one of them is a disk.
pub(super) fn judge_write<'a>(paths: impl IntoIterator<Item = &'a str>) -> Option<Objection> {
    let disk = paths.into_iter().find(|path| matches_any(DISKS, path))?;
    Some(rules::DISK_WRITE.deny(format!("writes over the disk `{disk}`")).about(disk.into()))
}

pub(super) fn judge_redirects(command: &Command) -> Option<Objection> {
    judge_write(command.writes.iter().map(|write| write.path.as_str()))
}

/// Judges the programs that partition, format or wipe a disk.
pub(super) fn judge_disk_tool(command: &Command) -> Option<Objection> {
    let arguments = command.arguments();
    // `diskutil` needs no device's path: it also takes a name such as `disk2`.
    if command.program() == "diskutil"
        && arguments.first().is_some_and(|verb| matches_any(ERASING_DISKUTIL_VERBS, verb))
    {
        return Some(rules::DISK_WRITE.deny("erases a disk"));
    }
    let formats_drive = command.program() == "format" && command.has_argument_like("?:");
    if (formats_drive || matches_any(ERASING_CMDLETS, command.program()))
        && !command.has_argument_like("-WhatIf -whatif")
    {
        return Some(rules::DISK_WRITE.deny("erases a disk"));
    }
    if !writes_to_its_device(command) {
        return None;
    }
    judge_write(arguments.iter().map(String::as_str))
}

/// Whether the program, with these arguments, changes the device that it is given. `fdisk -l` only reads.
fn writes_to_its_device(command: &Command) -> bool {
    match command.program() {
        "wipefs" => {
            command.has_argument(&["-a", "--all", "-af", "-fa", "-o"]) && !command.has_argument(&["-n", "--no-act"])
        }
        "sgdisk" | "sfdisk" | "fdisk" | "gdisk" | "parted" => {
            !command.has_argument(&["-l", "--list", "-p", "--print", "print", "-d", "--dump"])
        }
        "cryptsetup" => command.has_argument(&["luksFormat", "erase", "luksErase"]),
        "nvme" => command.has_argument(&["format", "sanitize"]),
        program => matches_any(FORMATTERS, program),
    }
}
