#include "commands.hpp"

int main(int argc, char** argv) { return facesr::cli::run(argc, argv, {}); }
