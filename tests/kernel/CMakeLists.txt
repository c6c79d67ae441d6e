talbot_tests(staging)
