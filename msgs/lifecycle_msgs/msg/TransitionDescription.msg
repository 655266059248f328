Transition transition
State start_state
State goal_state
