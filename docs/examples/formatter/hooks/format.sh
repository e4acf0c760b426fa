# Formats the project after each edit, if it is a Rust project.
if [ -f Cargo.toml ]; then cargo fmt; fi
