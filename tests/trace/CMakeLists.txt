talbot_tests(talbot_trace)
