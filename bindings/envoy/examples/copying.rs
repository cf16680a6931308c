//! The least that inspecting replies can cost, which the benchmark runs beside the real filter.
//!
//! It has Envoy copy in both sets of headers and the body, and looks at none of them. It goes without the SDK, so that
//! Envoy makes no call that it could spare.

// Native builds of the workspace have no host to call.
#![cfg(target_family = "wasm")]

const REQUEST_HEADERS: u32 = 0;
const RESPONSE_HEADERS: u32 = 2;
const RESPONSE_BODY: u32 = 1;
const CONTINUE: u32 = 0;
const PAUSE: u32 = 1;
const ROOM: usize = 64 << 10;

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    safe fn proxy_get_header_map_pairs(map: u32, address: &mut usize, length: &mut usize) -> u32;
    safe fn proxy_get_buffer_bytes(
        buffer: u32,
        start: usize,
        most: usize,
        address: &mut usize,
        length: &mut usize,
    ) -> u32;
}

#[unsafe(no_mangle)]
extern "C" fn proxy_abi_version_0_2_1() {}

/// Each copy overwrites the last.
#[unsafe(no_mangle)]
extern "C" fn proxy_on_memory_allocate(size: usize) -> *mut u8 {
    static mut COPY: [u8; ROOM] = [0; ROOM];
    assert!(size <= ROOM);
    (&raw mut COPY).cast()
}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_request_headers(_stream: u32, _count: usize, _is_last: bool) -> u32 {
    assert_eq!(proxy_get_header_map_pairs(REQUEST_HEADERS, &mut 0, &mut 0), 0);
    CONTINUE
}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_response_headers(_stream: u32, _count: usize, is_last: bool) -> u32 {
    assert_eq!(proxy_get_header_map_pairs(RESPONSE_HEADERS, &mut 0, &mut 0), 0);
    if is_last { CONTINUE } else { PAUSE }
}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_response_body(_stream: u32, size: usize, is_last: bool) -> u32 {
    if !is_last {
        return PAUSE;
    }
    assert_eq!(proxy_get_buffer_bytes(RESPONSE_BODY, 0, size, &mut 0, &mut 0), 0);
    CONTINUE
}
