//! Replaces every text in a history, so that it can be shown to others and still be learned from.

use hashbrown::HashMap;
use siphasher::sip::SipHasher24;
use siphasher::sip128;
use spredict::NameCluster;

use crate::history::{History, Texts};
use crate::letters::letters;

/// Pseudonyms are keyed hashes: without the key, a guessed name cannot be checked.
pub struct Pseudonyms(SipHasher24);

/// In the order of `Job::texts_mut`. Job names are the exception.
const PREFIXES: [Option<&str>; 8] =
    [Some("cluster"), Some("user"), None, Some("account"), Some("partition"), Some("qos"), Some("/dir"), Some("line")];

impl Pseudonyms {
    /// With a key that nobody keeps.
    pub fn random() -> Self {
        Self(SipHasher24::new_with_key(&rand::random()))
    }

    /// The same secret gives the same pseudonyms, so that exports can be merged.
    pub fn from_secret(secret: &[u8]) -> Self {
        Self(SipHasher24::new_with_key(&sip128::SipHasher24::new().hash(secret).as_bytes()))
    }

    /// Equal texts stay equal, and job names stay in the same LSN clusters. Ids, times and sizes do not change.
    pub fn apply(&self, history: History) -> History {
        let (mut jobs, originals) = history.into_parts();
        let (mut texts, mut known) = (Texts::default(), HashMap::new());
        for job in &mut jobs {
            for (text, prefix) in job.texts_mut().into_iter().zip(PREFIXES) {
                let original = originals.get(*text);
                *text =
                    *known.entry((prefix, *text)).or_insert_with(|| texts.intern(self.of(original, prefix).as_bytes()));
            }
        }
        History::new(jobs, texts)
    }

    fn of(&self, text: &[u8], prefix: Option<&str>) -> String {
        // The prefix is hashed too, or a job named after its user would show as such.
        let hash = |kind: &str, text: &[u8]| self.0.hash(&[kind.as_bytes(), b"\0", text].concat());
        match prefix {
            _ if text.is_empty() => String::new(),
            Some(prefix) => format!("{prefix}{:016x}", hash(prefix, text)),
            // Letters decide the cluster, and digits tell its names apart.
            None => format!("{}{}", letters(hash("lsn", &NameCluster::of(text).0.to_le_bytes())), hash("name", text)),
        }
    }
}
