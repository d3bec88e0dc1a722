use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;

use coppice_api::{ApiError, ApiResult, Code};

/// All that `roots` lead to, each after its dependencies. It keeps its own stack, since a chain may be long.
pub(super) fn in_order<N: Clone + Eq + Hash + Display>(
    roots: impl IntoIterator<Item = N>,
    mut dependencies_of: impl FnMut(&N) -> ApiResult<Vec<N>>,
) -> ApiResult<Vec<N>> {
    let (mut order, mut finished) = (Vec::new(), HashMap::new());
    let mut roots = roots.into_iter();
    let mut path: Vec<(N, std::vec::IntoIter<N>)> = Vec::new();
    loop {
        let next = match path.last_mut() {
            Some((_, dependencies)) => dependencies.next(),
            None => roots.next(),
        };
        let Some(node) = next else {
            let Some((done, _)) = path.pop() else { return Ok(order) };
            finished.insert(done.clone(), true);
            order.push(done);
            continue;
        };
        match finished.get(&node) {
            Some(true) => {}
            Some(false) => {
                let ring = path.iter().map(|(step, _)| step).skip_while(|step| **step != node).chain([&node]);
                return Err(refusal(ring.map(ToString::to_string).collect()));
            }
            None => {
                finished.insert(node.clone(), false);
                let dependencies = dependencies_of(&node)?.into_iter();
                path.push((node, dependencies));
            }
        }
    }
}

fn refusal(cycle: Vec<String>) -> ApiError {
    ApiError::new(Code::DependencyCycle, format!("The dependencies form a cycle: {}", cycle.join(" -> ")))
        .data("cycle", cycle)
        .next_step("Remove one of these dependencies.")
}
