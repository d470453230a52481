cmake_minimum_required(VERSION 3.25)
project(embed C)

find_package(proctor REQUIRED)
add_executable(embed embed.c)
target_link_libraries(embed PRIVATE proctor::proctor)
