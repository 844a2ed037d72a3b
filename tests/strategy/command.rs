//! One run of the binary, to its end.

use serde_json::Value;

use crate::daemon::faden;

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

pub fn run(settings: &[(&str, &str)], arguments: &[&str]) -> Ran {
    let output = faden(settings).args(arguments).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap(), out, err }
}

impl Ran {
    /// Asserts the exit status, and that each phrase is somewhere in the output.
    #[track_caller]
    pub fn says(&self, status: i32, phrases: &[&str]) -> &Self {
        let all = format!("{}{}", self.out, self.err);
        assert_eq!(self.status, status, "{all}");
        for phrase in phrases {
            assert!(all.contains(phrase), "{phrase:?} is not in:\n{all}");
        }
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON:\n{}{}", self.out, self.err))
    }
}
