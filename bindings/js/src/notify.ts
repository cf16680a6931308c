/** Calls an observer. If it could break a call that has been sent, the caller might send that call again. */
export function notify<T>(observer: ((value: T) => void) | undefined, value: T): void {
  try {
    observer?.(value);
  } catch (error) {
    console.error("errwarden: an observer threw", error);
  }
}
