//! JSON state files that carry their format's version.

use std::io;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::private_file::write_private;

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

pub trait Versioned: Serialize + DeserializeOwned {
    const VERSION: u32;

    fn load(path: &Path) -> io::Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            version: u32,
        }
        let text = std::fs::read(path)?;
        match serde_json::from_slice::<Head>(&text)?.version {
            version if version == Self::VERSION => Ok(serde_json::from_slice(&text)?),
            version => Err(io::Error::other(format!("its format is {version}; this spredict reads {}", Self::VERSION))),
        }
    }

    /// `reader` is the uid of Slurm's user, if the writer may be someone else.
    fn save(&self, path: &Path, reader: Option<u32>) -> io::Result<()> {
        let envelope = Envelope { version: Self::VERSION, content: self };
        write_private(path, reader, |output| Ok(serde_json::to_writer(output, &envelope)?))
    }
}
