//! Tells from a native program's first bytes which platform it is for.

/// Whether a program's header says that it is for this platform.
pub(super) fn runs_on(program: &[u8], platform: &str) -> bool {
    match platform {
        "linux-x86_64" => ELF.is_for(program, ELF.x86_64),
        "linux-aarch64" => ELF.is_for(program, ELF.aarch64),
        "darwin-x86_64" => MACH_O.is_for(program, MACH_O.x86_64) || program.starts_with(UNIVERSAL_MAGIC),
        "darwin-aarch64" => MACH_O.is_for(program, MACH_O.aarch64) || program.starts_with(UNIVERSAL_MAGIC),
        "windows-x86_64" => windows_processor(program) == Some(WINDOWS_X86_64),
        "windows-aarch64" => windows_processor(program) == Some(WINDOWS_AARCH64),
        _ => false,
    }
}

const WINDOWS_X86_64: u16 = 0x8664;
const WINDOWS_AARCH64: u16 = 0xaa64;
/// A Windows program has the place of its header at this offset.
const OFFSET_OF_WINDOWS_HEADER: usize = 0x3c;

fn windows_processor(program: &[u8]) -> Option<u16> {
    let place = program.get(OFFSET_OF_WINDOWS_HEADER..)?.first_chunk()?;
    let header = program.get(u32::from_le_bytes(*place) as usize..)?;
    Some(u16::from_le_bytes(*header.strip_prefix(b"PE\0\0")?.first_chunk()?))
}

/// The header of an executable format: its first bytes, and the byte that names the processor.
struct ProgramFormat {
    magic: &'static [u8],
    /// The offset of the byte that tells the processors apart.
    processor_offset: usize,
    /// The value of that byte for each processor.
    x86_64: u8,
    aarch64: u8,
}

const ELF: ProgramFormat = ProgramFormat { magic: b"\x7fELF", processor_offset: 18, x86_64: 62, aarch64: 183 };
const MACH_O: ProgramFormat = ProgramFormat { magic: b"\xcf\xfa\xed\xfe", processor_offset: 4, x86_64: 7, aarch64: 12 };
/// The start of a macOS program that holds code for several processors.
const UNIVERSAL_MAGIC: &[u8] = b"\xca\xfe\xba\xbe";

impl ProgramFormat {
    fn is_for(&self, program: &[u8], processor: u8) -> bool {
        program.starts_with(self.magic) && program.get(self.processor_offset) == Some(&processor)
    }
}
