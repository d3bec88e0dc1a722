//! What each session has used, by the user's own days.

use coppice_api::SessionKey;
use coppice_api::finding::UsageDay;
use coppice_api::sessions::Usage;

use crate::{Db, Result, Tx};

impl Db<'_> {
    pub fn conversation_cost(&self, conversation: &str) -> Result<f64> {
        let sql = "SELECT cost FROM conversation_costs WHERE conversation = ?1";
        Ok(self.first(sql, [conversation], |row| row.get(0))?.unwrap_or_default())
    }

    pub fn usage_days(&self, days: u32) -> Result<Vec<UsageDay>> {
        let sql = "SELECT day, key, title, agent_id, input_tokens, output_tokens, cost
                   FROM usage_days JOIN sessions ON key = session_key
                   WHERE day > coalesce(date('now', 'localtime', -?1 || ' days'), '')
                   ORDER BY day DESC, cost DESC, input_tokens DESC";
        self.all(sql, [days], |row| {
            let (day, key, title, agent_id, input, output, cost_usd): (_, _, _, _, i64, i64, _) = row.try_into()?;
            let [input_tokens, output_tokens] = [input, output].map(i64::unsigned_abs);
            Ok(UsageDay { day, session_key: SessionKey(key), title, agent_id, input_tokens, output_tokens, cost_usd })
        })
    }
}

impl Tx<'_> {
    pub fn set_conversation_cost(&self, conversation: &str, cost: f64) -> Result<()> {
        self.execute("REPLACE INTO conversation_costs VALUES (?1, ?2)", (conversation, cost)).map(drop)
    }

    /// Adds to today what a session's totals have gained.
    pub fn count_usage(&self, key: &SessionKey, before: &Usage, after: &Usage) -> Result<()> {
        let gain = |before: u64, after: u64| after.saturating_sub(before).min(u32::MAX.into()) as i64;
        let (input, output) =
            (gain(before.input_tokens, after.input_tokens), gain(before.output_tokens, after.output_tokens));
        let cost = after.cost_usd.map(|cost| cost - before.cost_usd.unwrap_or_default()).filter(|gain| *gain > 0.0);
        if input + output == 0 && cost.is_none() {
            return Ok(());
        }
        let sql = "INSERT INTO usage_days VALUES (date('now', 'localtime'), ?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE
                   SET input_tokens = input_tokens + ?2, output_tokens = output_tokens + ?3, cost = coalesce(cost + ?4, cost, ?4)";
        self.execute(sql, (key.as_str(), input, output, cost)).map(drop)
    }
}
