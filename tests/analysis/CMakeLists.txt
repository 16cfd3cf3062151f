brickprof_add_tests(analysis device_test.cpp findings_test.cpp probes_test.cpp regression_test.cpp
                    recorded_test.cpp steps_test.cpp verdict_test.cpp ../format/html_test.cpp)
