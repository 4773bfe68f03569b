//! Judges commands that write straight to a disk's device.

use super::risk::{Risk, deny};
use crate::analysis::shell::Command;
use crate::base::wildcard::matches_any;
use crate::runtime::hooks::shell_guard::has_argument;

const DISKS: &str = "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/md* \
    /dev/dm-* /dev/mapper/*";
/// The programs that write to their device whatever their options are.
const FORMATTERS: &str = "mkfs* mke2fs mkswap mkdosfs newfs* blkdiscard pvcreate";
const ERASING_DISKUTIL_VERBS: &str = "erase* zeroDisk randomDisk secureErase partitionDisk reformat";

/// Refuses a write to `paths` if one of them is a disk.
pub(super) fn judge_write<'a>(paths: impl IntoIterator<Item = &'a str>) -> Option<Risk> {
    let disk = paths.into_iter().find(|path| matches_any(DISKS, path))?;
    deny(format!("writes over the disk `{disk}`"))
}

pub(super) fn judge_redirects(command: &Command) -> Option<Risk> {
    judge_write(command.writes.iter().map(|write| write.path.as_str()))
}

/// Judges the programs that partition, format or wipe a disk.
pub(super) fn judge_disk_tool(command: &Command) -> Option<Risk> {
    let arguments = command.arguments();
    // `diskutil` needs no device's path: it also takes a name such as `disk2`.
    if command.program() == "diskutil"
        && arguments.first().is_some_and(|verb| matches_any(ERASING_DISKUTIL_VERBS, verb))
    {
        return deny("erases a disk");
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
            has_argument(command, &["-a", "--all", "-af", "-fa", "-o"]) && !has_argument(command, &["-n", "--no-act"])
        }
        "sgdisk" | "sfdisk" | "fdisk" | "gdisk" | "parted" => {
            !has_argument(command, &["-l", "--list", "-p", "--print", "print", "-d", "--dump"])
        }
        "cryptsetup" => has_argument(command, &["luksFormat", "erase", "luksErase"]),
        "nvme" => has_argument(command, &["format", "sanitize"]),
        program => matches_any(FORMATTERS, program),
    }
}
