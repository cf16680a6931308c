// Compiles only while the package's types have the fields and values of the WIT. `types.test.js` compiles it.
import type * as Ours from "errwarden";
import type * as Engine from "../node_modules/.cache/wit/interfaces/errwarden-policy-engine.js";
import type * as Wit from "../node_modules/.cache/wit/interfaces/errwarden-policy-types.js";

type Snake<Name> = Name extends `${infer First}${infer Rest}`
  ? `${First extends "-" ? "_" : First extends Lowercase<First> ? First : `_${Lowercase<First>}`}${Snake<Rest>}`
  : Name;

/** Fields that JSON spells in a way of its own: as a value where the WIT has text, bytes or pairs. */
type Respelt = "headers" | "body" | "arguments" | "id" | "details" | "exception";
/** Fields that only one of the two has. */
type OneSided = "extensions" | "environment";

/** A type with names in one case, numbers of one kind, and nothing optional. */
type Shape<T> = T extends bigint
  ? number
  : T extends string
    ? Snake<T>
    : T extends (infer Item)[]
      ? Shape<Item>[]
      : T extends object
        ? {
            [Key in keyof T as Snake<Exclude<Key, OneSided>>]-?: Key extends Respelt
              ? true
              : Shape<NonNullable<T[Key]>>;
          }
        : T;

type Same<One, Other> = [Shape<One>, Shape<Other>] extends [Shape<Other>, Shape<One>] ? true : false;
type Holds<_ extends true> = never;
type Fails<_ extends false> = never;

export type Checks = [
  Holds<Same<Ours.Call, Wit.Call>>,
  Holds<Same<Ours.Exception, Wit.Exception>>,
  Holds<Same<Omit<Ours.FailureVerdict, "failed"> & { failed: boolean }, Wit.Verdict>>,
  Holds<Same<Ours.Diagnostic, Engine.Diagnostic>>,
  Holds<Same<Ours.Plan["handling"], Engine.Handling["tag"]>>,
  // The comparison sees a lost value and a lost field, however deep.
  Fails<Same<Exclude<Ours.Action, "retry_same_key">, Wit.Action>>,
  Fails<Same<{ failure: Ours.Failure; context: Omit<Ours.Context, "seed"> }, Wit.Call>>,
];
