//! The model file: magic, format version, length and checksum, then the model in bincode.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use bincode::config::{Configuration, Limit, LittleEndian, Varint};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::methods::Published;
use crate::model::Model;
use crate::private_file::write_private;

const MAGIC: &[u8; 8] = b"SPREDICT";
pub const FORMAT_VERSION: u32 = 1;
const MAX_BYTES: usize = 256 << 20;
const ENCODING: Configuration<LittleEndian, Varint, Limit<MAX_BYTES>> = bincode::config::standard().with_limit();

#[derive(Debug, thiserror::Error)]
pub enum ModelFileError {
    #[error("{0}")]
    Unreadable(io::Error),
    #[error("it is not a spredict model")]
    NotAModel,
    #[error(
        "it has format version {0}, and this spredict reads up to {FORMAT_VERSION}: upgrade spredict or train again"
    )]
    Newer(u32),
    #[error("it is truncated: copy it again or train again")]
    Truncated,
    #[error("it is corrupt ({0}): copy it again or train again")]
    Corrupt(String),
    #[error("{0}")]
    Unusable(String),
}

impl From<io::Error> for ModelFileError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::Truncated } else { Self::Unreadable(error) }
    }
}

impl Model {
    pub fn load(path: &Path) -> Result<Self, ModelFileError> {
        Self::read(File::open(path)?)
    }

    /// As [`Self::load`], but refuses a published method that this build of the library leaves out.
    pub fn load_to_serve(path: &Path) -> Result<Self, ModelFileError> {
        let model = Self::load(path)?;
        model.published().map_or(Ok(()), Published::check_built_in).map_err(ModelFileError::Unusable)?;
        Ok(model)
    }

    /// Streams, so that a reload never holds the file beside two models.
    pub fn read(mut file: impl Read) -> Result<Self, ModelFileError> {
        if field(&mut file)? != *MAGIC {
            return Err(ModelFileError::NotAModel);
        }
        match u32::from_le_bytes(field(&mut file)?) {
            FORMAT_VERSION => {}
            0 => return Err(ModelFileError::NotAModel),
            newer => return Err(ModelFileError::Newer(newer)),
        }
        let (length, checksum) = (u64::from_le_bytes(field(&mut file)?), u64::from_le_bytes(field(&mut file)?));
        if length > MAX_BYTES as u64 {
            return Err(ModelFileError::Corrupt(format!("it claims more than the {} MiB allowed", MAX_BYTES >> 20)));
        }
        // One byte more than stated shows whether anything follows.
        let mut body = BufReader::new(Checksummed { input: file.take(length + 1), hasher: Xxh3::new() });
        let decoded: Result<Self, _> = bincode::serde::decode_from_std_read(&mut body, ENCODING);
        io::copy(&mut body, &mut io::sink())?;
        if body.get_ref().input.limit() > 1 {
            return Err(ModelFileError::Truncated);
        }
        if body.get_ref().hasher.digest() != checksum {
            return Err(ModelFileError::Corrupt("the checksum does not match".into()));
        }
        let model = decoded.map_err(|error| ModelFileError::Corrupt(error.to_string()))?;
        model.check().map_err(ModelFileError::Unusable)?;
        Ok(model)
    }

    /// Replaces `path` atomically with a file that only its owner and `slurm_uid` can read.
    pub fn save(&self, path: &Path, slurm_uid: Option<u32>) -> io::Result<()> {
        write_private(path, slurm_uid, |file| self.write(file))
    }

    pub fn write(&self, mut file: impl Write) -> io::Result<()> {
        let body = bincode::serde::encode_to_vec(self, ENCODING).map_err(io::Error::other)?;
        let (length, checksum) = ((body.len() as u64).to_le_bytes(), xxh3_64(&body).to_le_bytes());
        let parts: [&[u8]; 5] = [MAGIC, &FORMAT_VERSION.to_le_bytes(), &length, &checksum, &body];
        parts.into_iter().try_for_each(|part| file.write_all(part))
    }
}

fn field<const N: usize>(file: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}

struct Checksummed<R> {
    input: R,
    hasher: Xxh3,
}

impl<R: Read> Read for Checksummed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.hasher.update(&buffer[..count]);
        Ok(count)
    }
}
