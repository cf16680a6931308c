//! The stock engine as a WebAssembly module: the world `stock`, over the engine crate.

// Native builds of the workspace have nothing to export.
#![cfg(target_family = "wasm")]

mod baked;
mod json;
mod loaded;
mod typed;

mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "stock",
        with: { "errwarden:policy/types@1.0.0": errwarden_engine::types },
    });

    use super::Stock;
    export!(Stock);
}

use errwarden_heap as _;

struct Stock;
