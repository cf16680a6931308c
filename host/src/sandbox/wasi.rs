//! WASI 0.2 with nothing behind it. Toolchains import it whether or not a policy needs it, so all of it links. What a
//! language's runtime asks for gets an empty, constant answer, and anything else traps.
//!
//! The `wasmtime-wasi` crate would let a guest sleep past its deadline, and blocks on Tokio, which panics on a thread
//! that is already running a server.

use wasmtime::component::types::{ComponentFunc, ComponentItem};
use wasmtime::component::{Component, Linker, Resource, ResourceType, Type, Val};
use wasmtime::{Result, StoreContextMut};

use super::Meter;
use crate::Fault;

/// The most bytes that one call asks for or is invited to write.
const CHUNK: u64 = 1 << 16;

/// Every WASI resource, since none has any state.
struct Handle;

#[derive(Clone, Copy)]
enum Answer {
    /// The emptiest value of the function's type: no variables, no folders, no terminal, time zero, written.
    Empty,
    /// Whatever is waited for has happened, so that nothing can block.
    Ready,
    Writable,
    Zeros,
    Trap,
}

fn answer_for(interface: &str, function: &str) -> Answer {
    match (interface, function) {
        ("io/streams", "[method]output-stream.check-write") => Answer::Writable,
        ("io/streams", _) if function.starts_with("[method]output-stream.") => Answer::Empty,
        ("io/poll", "[method]pollable.block") | ("filesystem/preopens", _) => Answer::Empty,
        ("io/poll", _) => Answer::Ready,
        ("random/random" | "random/insecure", _) if function.ends_with("-bytes") => Answer::Zeros,
        ("cli/exit", _) => Answer::Trap,
        _ if ["cli/", "clocks/", "random/"].iter().any(|package| interface.starts_with(package)) => Answer::Empty,
        _ => Answer::Trap,
    }
}

/// A linker that has the component's WASI imports, and no others.
pub(super) fn linker(component: &Component) -> Result<Linker<Meter>> {
    let engine = component.engine();
    let mut linker = Linker::new(engine);
    for (import, item) in component.component_type().imports(engine) {
        let interface = import.strip_prefix("wasi:").and_then(|name| name.split('@').next());
        let (Some(interface), ComponentItem::ComponentInstance(items)) = (interface, item.ty) else { continue };
        let mut instance = linker.instance(import)?;
        for (name, item) in items.exports(engine) {
            match item.ty {
                ComponentItem::Resource(_) => instance.resource(name, ResourceType::host::<Handle>(), |_, _| Ok(()))?,
                ComponentItem::ComponentFunc(_) => {
                    let (answer, function) = (answer_for(interface, name), format!("{import}#{name}"));
                    instance.func_new(name, move |store, ty, params, results| {
                        answer.give(store, &ty, params, results).inspect_err(|_| {
                            tracing::debug!(target: "errwarden", function, "component called what WASI withholds");
                        })
                    })?;
                }
                _ => {}
            }
        }
    }
    Ok(linker)
}

impl Answer {
    fn give(
        self,
        mut store: StoreContextMut<'_, Meter>,
        function: &ComponentFunc,
        params: &[Val],
        results: &mut [Val],
    ) -> Result<()> {
        let arguments = if let [Val::List(items)] = params { items } else { params };
        for argument in arguments {
            if let Val::Resource(borrowed) = argument {
                borrowed.resource_drop(&mut store)?;
            }
        }
        match (self, params, results.first_mut().zip(function.results().next())) {
            (Self::Empty, _, None) => {}
            (Self::Empty, _, Some((result, ty))) => *result = empty(&mut store, &ty)?,
            (Self::Ready, [Val::List(awaited)], Some((result, _))) => {
                *result = Val::List((0..).take(awaited.len()).map(Val::U32).collect());
            }
            (Self::Ready, _, Some((result, _))) => *result = Val::Bool(true),
            (Self::Writable, _, Some((result, _))) => *result = Val::Result(Ok(Some(Box::new(Val::U64(CHUNK))))),
            (Self::Zeros, &[Val::U64(count @ ..=CHUNK)], Some((result, _))) => {
                *result = Val::List(vec![Val::U8(0); count as usize]);
            }
            _ => return Err(Fault::Trap.into()),
        }
        Ok(())
    }
}

fn empty(store: &mut StoreContextMut<'_, Meter>, ty: &Type) -> Result<Val> {
    // The component declares these types itself, so only WASI's own flat shapes are followed.
    let zero = |ty: Type| match ty {
        Type::U32 => Ok(Val::U32(0)),
        Type::U64 => Ok(Val::U64(0)),
        _ => Err(Fault::Trap),
    };
    Ok(match ty {
        Type::List(_) => Val::List(Vec::new()),
        Type::Option(_) => Val::Option(None),
        Type::Result(_) => Val::Result(Ok(None)),
        Type::Own(_) => Val::Resource(Resource::<Handle>::new_own(0).try_into_resource_any(store)?),
        Type::Tuple(tuple) => Val::Tuple(tuple.types().map(zero).collect::<Result<_, _>>()?),
        Type::Record(record) => {
            let fields = record.fields().map(|field| zero(field.ty).map(|value| (field.name.to_owned(), value)));
            Val::Record(fields.collect::<Result<_, _>>()?)
        }
        other => zero(other.clone())?,
    })
}
