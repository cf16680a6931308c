declare module "*.wasm" {
  /** The build puts the file's bytes in the script. */
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
