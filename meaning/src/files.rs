//! The model's files: fetched once, from the Hugging Face hub or a folder, and kept in a cache.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fs_err as fs;
use sha2::{Digest, Sha256};
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use crate::encoder::Encoder;
use crate::{Model, neighbours};

pub const WEIGHTS: &str = "weights.bin";
pub const VOCABULARY: &str = "vocabulary.txt";
pub const LEXICON: &str = "lexicon.bin";

/// The number must change with the form or the making of any of the files.
const CACHE: &str = "cairn/all-MiniLM-L6-v2-1";

const HUB: &str = "https://huggingface.co";
const REVISION: &str = "Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9";
const LARGEST_FILE: u64 = 32 << 20;

/// A file of the hub's repository. Stored vectors and the ranking's weights fit this model alone.
struct Source {
    path: &'static str,
    sha256: &'static str,
}

const ONNX: Source = Source {
    path: "onnx/model_quantized.onnx",
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};
const VOCAB: Source = Source {
    path: "vocab.txt",
    sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
};

fn cache() -> Result<PathBuf> {
    Ok(dirs::cache_dir().context("this user has no cache folder; set XDG_CACHE_HOME")?.join(CACHE))
}

/// The folder that holds the three files, if they are there already.
pub fn cached() -> Option<PathBuf> {
    cache().ok().filter(|folder| folder.join(LEXICON).exists())
}

/// The folder that holds the three files, once they are there. Processes take turns.
pub fn fetch() -> Result<PathBuf> {
    if let Some(folder) = cached() {
        return Ok(folder);
    }
    let folder = cache()?;
    fs::create_dir_all(&folder)?;
    let lock = fs::File::create(folder.join("lock"))?;
    lock.file().lock()?;
    if cached().is_none() {
        let (vocabulary, weights) = (String::from_utf8(VOCAB.get()?)?, ONNX.get()?);
        keep(&folder.join(WEIGHTS), &weights)?;
        keep(&folder.join(VOCABULARY), vocabulary.as_bytes())?;
        let lexicon = neighbours::lexicon(&Encoder::load(weights, &vocabulary)?, &vocabulary)?;
        // Last, as it marks the folder complete.
        keep(&folder.join(LEXICON), &postcard::to_allocvec(&lexicon).map_err(anyhow::Error::msg)?)?;
    }
    Ok(folder)
}

pub fn load(folder: &Path) -> Result<Model> {
    let vocabulary = fs::read_to_string(folder.join(VOCABULARY))?;
    Model::load(fs::read(folder.join(WEIGHTS))?, &vocabulary, &fs::read(folder.join(LEXICON))?)
        .with_context(|| format!("the model is damaged; delete {}", folder.display()))
}

/// A file is there whole or not at all.
fn keep(path: &Path, content: &[u8]) -> Result<()> {
    let staged = path.with_extension("part");
    fs::write(&staged, content)?;
    fs::OpenOptions::new().write(true).open(&staged)?.sync_all()?;
    Ok(fs::rename(staged, path)?)
}

impl Source {
    fn get(&self) -> Result<Vec<u8>> {
        let content = match env::var_os("CAIRN_MODEL_DIR").filter(|folder| !folder.is_empty()) {
            Some(folder) => fs::read(Path::new(&folder).join(self.path))?,
            None => {
                let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| HUB.to_owned());
                let url = format!("{}/{REVISION}/{}", hub.trim_end_matches('/'), self.path);
                download(&url).with_context(|| format!("could not download {url}"))?
            }
        };
        let digest: String = Sha256::digest(&content).iter().map(|b| format!("{b:02x}")).collect();
        let (path, wanted) = (self.path, self.sha256);
        ensure!(digest == wanted, "{path} has the SHA-256 {digest}, and not {wanted}");
        Ok(content)
    }
}

fn download(url: &str) -> Result<Vec<u8>> {
    let config = Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_connect(Some(Duration::from_secs(10)))
        .timeout_global(Some(Duration::from_secs(600)));
    let body = config.build().new_agent().get(url).call()?.into_body();
    Ok(body.into_with_config().limit(LARGEST_FILE).read_to_vec()?)
}
