//! The real agent CLIs through the real engine, offline against a mock model. README.md says how.

mod branching;
mod conversation;
mod install;
mod lab;
mod loops;
mod orchestration;
mod planning;
mod safety;
mod teams;
mod trouble;

/// Makes a module of tests for each agent, from functions that take a `Lab`.
macro_rules! tests {
    ($($agent:ident: [$($area:ident::$test:ident),* $(,)?])*) => {$(
        mod $agent {$(
            #[test]
            fn $test() {
                crate::lab::offline(|| crate::$area::$test(crate::lab::Lab::new(stringify!($agent))));
            }
        )*}
    )*};
}

tests! {
    claude: [
        branching::rewinds_and_forks_without_a_summary,
        branching::goes_on_in_its_own_cli,
        branching::adopts_a_conversation_from_its_own_cli,
        orchestration::calls_coppices_tools_without_asking,
        orchestration::does_not_take_a_projects_server_for_coppices,
        conversation::edits_asks_is_interrupted_and_resumes,
        conversation::takes_images_models_and_steering,
        conversation::runs_slash_commands,
        conversation::keeps_a_command_running_after_its_turn,
        planning::shows_its_steps,
        planning::asks_questions,
        planning::changes_nothing_until_its_plan_is_approved,
        safety::loads_the_projects_code_only_once_trusted,
        safety::reads_agents_md_without_trust,
        safety::asks_whatever_its_own_settings_allow,
        trouble::reports_limits_and_a_lost_sign_in,
        trouble::waits_for_a_usage_limit_to_reset,
        trouble::does_not_start_signed_out,
        trouble::starts_anew_when_it_has_forgotten,
        trouble::resumes_after_the_engine_is_killed,
        trouble::keeps_an_event_that_it_does_not_know,
    ]
    codex: [
        branching::rewinds_and_forks_without_a_summary,
        branching::goes_on_in_its_own_cli,
        branching::adopts_a_conversation_from_its_own_cli,
        orchestration::calls_coppices_tools_without_asking,
        orchestration::does_not_take_a_projects_server_for_coppices,
        conversation::edits_asks_is_interrupted_and_resumes,
        conversation::takes_images_models_and_steering,
        conversation::runs_slash_commands,
        conversation::keeps_a_command_running_after_its_turn,
        planning::shows_its_steps,
        planning::asks_questions,
        planning::changes_nothing_until_its_plan_is_approved,
        safety::loads_the_projects_code_only_once_trusted,
        safety::asks_whatever_its_own_settings_allow,
        safety::cannot_write_git_hooks_or_config,
        trouble::reports_limits_and_a_lost_sign_in,
        trouble::waits_for_a_usage_limit_to_reset,
        trouble::does_not_start_signed_out,
        trouble::starts_anew_when_it_has_forgotten,
        trouble::resumes_after_the_engine_is_killed,
        trouble::keeps_an_event_that_it_does_not_know,
        trouble::keeps_a_conversation_that_is_open_elsewhere,
    ]
    opencode: [
        branching::rewinds_with_a_summary,
        branching::goes_on_in_its_own_cli,
        orchestration::calls_coppices_tools_without_asking,
        conversation::edits_asks_is_interrupted_and_resumes,
        conversation::takes_images_models_and_steering,
        planning::shows_its_steps,
        safety::loads_the_projects_code_only_once_trusted,
        safety::does_not_start_beside_untrusted_plugins,
        trouble::reports_limits_and_a_lost_sign_in,
        trouble::starts_anew_when_it_has_forgotten,
    ]
    gemini: [
        branching::rewinds_with_a_summary,
        branching::goes_on_in_its_own_cli,
        orchestration::calls_coppices_tools_without_asking,
        orchestration::does_not_take_a_projects_server_for_coppices,
        planning::changes_nothing_until_its_plan_is_approved,
        conversation::edits_asks_is_interrupted_and_resumes,
        safety::loads_the_projects_code_only_once_trusted,
        trouble::reports_limits_and_a_lost_sign_in,
        trouble::does_not_start_signed_out,
    ]
}
