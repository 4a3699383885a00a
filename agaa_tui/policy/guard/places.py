from agaa_tui.policy.paths import Places as Places
