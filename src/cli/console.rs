//! The terminal: results on standard output; progress, notes and warnings on standard error.

use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::data::Origin;
use crate::error::{Error, Result};
use crate::observer::Observer;
use crate::report::terminal::{paragraph, plain};

/// Work shorter than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(300);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub(super) struct Console {
    quiet: bool,
    bar: ProgressBar,
    started: Instant,
    /// The command as it was typed, for provenance.
    pub command: String,
}

impl Console {
    pub fn new(quiet: bool, args: &[OsString]) -> Self {
        // The first Ctrl-C unwinds, so that staged files are removed; a second one does not wait.
        let _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
        });
        #[cfg(unix)]
        clean_up_on_termination();
        let target =
            if quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {msg}")
            .expect("the template is valid")
            .tick_strings(&[
                "[==    ]", "[ ==   ]", "[  ==  ]", "[   == ]", "[    ==]", "[=    =]", "",
            ]);
        let quoted = |arg: &OsString| match arg.to_string_lossy() {
            word if word.chars().all(|c| c.is_alphanumeric() || "-_./=:,".contains(c)) => {
                word.into_owned()
            }
            word => format!("'{}'", word.replace('\'', r"'\''")),
        };
        let words: Vec<String> = args.iter().skip(1).map(quoted).collect();
        Self {
            quiet,
            bar: ProgressBar::with_draw_target(None, target).with_style(style),
            started: Instant::now(),
            command: format!("mirtle {}", words.join(" ")),
        }
    }

    /// Prints a summary, already made safe by [`crate::report::terminal`], unless `--quiet`.
    pub fn summary(&self, text: &str) {
        if !self.quiet {
            // The files hold all that a summary says, so its loss does no harm.
            let _ = self.deliver(text);
        }
    }

    /// Prints what a command exists to print. A closed pipe is not an error, but a full disk is.
    pub fn deliver(&self, text: &str) -> Result<()> {
        self.bar.finish_and_clear();
        let mut out = io::stdout();
        match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::output(format!("cannot print the result: {cause}")).caused_by(cause))
            }
            _ => Ok(()),
        }
    }

    pub fn note(&self, text: &str) {
        if !self.quiet {
            self.aside(&paragraph("note: ", text));
        }
    }

    pub fn warn(&self, text: &str) {
        self.aside(&paragraph("warning: ", text));
    }

    /// Prints the notes and then the warnings.
    pub fn remarks(&self, origin: &Origin) {
        origin.notes.iter().for_each(|note| self.note(note));
        origin.warnings.iter().for_each(|warning| self.warn(warning));
    }

    pub fn error(&self, error: &Error) {
        self.bar.finish_and_clear();
        let lines: Vec<String> = error.to_string().split('\n').map(plain).collect();
        self.aside(&format!("error: {}\n", lines.join("\n")));
    }

    fn aside(&self, text: &str) {
        let _ = self.bar.suspend(|| io::stderr().write_all(text.as_bytes()));
    }
}

/// Has SIGTERM and SIGHUP remove the staged files before they end the process.
#[cfg(unix)]
fn clean_up_on_termination() {
    use signal_hook::consts::{SIGHUP, SIGTERM};
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        // Under nohup a hangup must stay ignored, so it is left alone unless it is known not to be.
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let ignored = status
            .lines()
            .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
        let hangup = ignored.filter(|mask| mask & 1 << (SIGHUP - 1) == 0).map(|_| SIGHUP);
        let Ok(mut signals) =
            signal_hook::iterator::Signals::new(hangup.into_iter().chain([SIGTERM]))
        else {
            return;
        };
        std::thread::spawn(move || {
            for signal in &mut signals {
                crate::report::output::abandon(|| {
                    drop(signal_hook::low_level::emulate_default_handler(signal))
                });
            }
        });
    });
}

impl Observer for Console {
    fn progress(&self, stage: &str) {
        if self.started.elapsed() > PATIENCE && !self.bar.is_finished() {
            self.bar.set_message(plain(stage));
            self.bar.tick();
        }
    }

    fn cancelled(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
