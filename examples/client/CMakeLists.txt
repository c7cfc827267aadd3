cmake_minimum_required(VERSION 3.22)
project(digits_client LANGUAGES CXX)

find_package(dbn REQUIRED)

add_executable(digits digits.cpp)
target_link_libraries(digits PRIVATE dbn::dbn)
