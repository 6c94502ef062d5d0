//! Plain limits on a component that is compiled in the caller's process, where nothing can stop
//! the compiler. They keep out the grossest shapes, and do not bound the cost.

use hostkind_core::base::limits;
use wasmparser::{ComponentInstance, FunctionBody, Parser, Payload};
use wasmtime::{Result, ensure};

/// What cannot be parsed is left for the compiler to name.
pub(super) fn check(bytes: &[u8]) -> Result<()> {
    let (mut functions, mut instances) = (0, 0);
    for payload in Parser::new(0).parse_all(bytes).map_while(Result::ok) {
        match payload {
            Payload::CodeSectionEntry(body) => {
                functions += 1;
                within(functions, limits::FUNCTIONS, "functions")?;
                within(body.range().len(), limits::FUNCTION_BYTES, "bytes in one function")?;
                within(locals(&body), limits::FUNCTION_LOCALS, "locals in one function")?;
            }
            Payload::ComponentInstanceSection(section) => {
                let all = section.into_iter().map_while(Result::ok);
                instances +=
                    all.filter(|it| matches!(it, ComponentInstance::Instantiate { .. })).count();
                within(instances, limits::COMPONENT_INSTANCES, "instances of components")?;
            }
            Payload::ComponentTypeSection(section) => {
                let nested = nested_types(&bytes[section.range()]);
                within(nested, limits::NESTED_TYPES, "types declared inside other types")?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn within(count: usize, limit: usize, what: &str) -> Result<()> {
    ensure!(
        count <= limit,
        "it passes the limit of {limit} {what}, which `Loader::compile_through` would lift"
    );
    Ok(())
}

fn locals(body: &FunctionBody) -> usize {
    let groups = body.get_locals_reader().into_iter().flatten().map_while(Result::ok);
    groups.fold(0, |sum, (count, _)| sum.saturating_add(count as usize))
}

/// The parser recurses without a limit into component and instance types that are declared in
/// others. Each such declaration starts with two known bytes, so their count bounds the depth.
fn nested_types(section: &[u8]) -> usize {
    section.windows(2).filter(|pair| matches!(pair, [0x01, 0x41 | 0x42])).count()
}
