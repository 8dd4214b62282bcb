//! `--trace`: one page that replays a run.

use serde_json::json;

use crate::history;
use crate::run::Run;

pub fn page(run: &Run, item: [u32; 3]) -> String {
    let events: Vec<_> = history::events(&run.outcome.printed).collect();
    let [x, y, z] = item;
    let data = json!({
        "kernel": run.kernel,
        "device": run.title,
        "item": format!("({x}, {y}, {z})"),
        "lost": run.outcome.lost,
        "sources": run.sources,
        "events": events,
    });
    // Nothing in the data can then end its element, and the script shows all of it as text.
    let data = data.to_string().replace('<', "\\u003c");
    format!(
        "{}<style>\n{}</style>\n<script id=\"data\" type=\"application/json\">{data}</script>\n<script>\n{}</script>\n",
        include_str!("trace.html"),
        include_str!("trace.css"),
        include_str!("trace.js"),
    )
}
