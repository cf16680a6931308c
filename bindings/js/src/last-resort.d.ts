/** The verdict, as JSON, for when even `closed` fails. `build.mjs` writes this module. */
declare const lastResort: string;
export default lastResort;
