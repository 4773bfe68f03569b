//! A part of a person's file that a program keeps current, between two comment lines. The rest is never touched.

use anyhow::{Result, bail};

use super::text::line_ending;

/// The block between `<!-- NAME: start -->` and `<!-- NAME: end -->`.
pub(crate) struct MarkedBlock(pub(crate) &'static str);

impl MarkedBlock {
    /// Splits a file into what stands before the block, in it and after it. `None` if the file has no whole block.
    pub(crate) fn split<'a>(&self, file: &'a str) -> Option<[&'a str; 3]> {
        let (before, rest) = file.split_once(&self.mark("start"))?;
        let (content, after) = rest.split_once(&self.mark("end"))?;
        Some([before, content, after])
    }

    /// The file with `content` as its block, which is added at the end if the file has none.
    pub(crate) fn put_in(&self, file: &str, content: &str) -> Result<String> {
        let start = self.mark("start");
        let end = self.mark("end");
        // A mark inside the content would end the block early the next time.
        let content = content.replace(&start, "").replace(&end, "");
        let line_end = line_ending(file);
        let block = format!("{start}\n{content}\n{end}").replace('\n', line_end);
        match self.split(file) {
            Some([before, _, after]) => Ok(format!("{before}{block}{after}")),
            None if file.contains(&start) => bail!("it has `{start}` and no `{end}` after it"),
            None if file.is_empty() => Ok(format!("{block}{line_end}")),
            None => Ok(format!("{file}{line_end}{block}{line_end}")),
        }
    }

    fn mark(&self, which: &str) -> String {
        format!("<!-- {}: {which} -->", self.0)
    }
}
