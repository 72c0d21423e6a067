//! Settings, resolved once: defaults, then the committed `.gitfix`, then `git config fix.*`.

mod keys;
mod load;
mod settings;
mod values;

pub use keys::KEYS;
pub use settings::Settings;
#[cfg(test)]
pub use settings::SuiteSetting;
pub use values::duration;
