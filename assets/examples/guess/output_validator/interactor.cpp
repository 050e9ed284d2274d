#include <fstream>
#include <iostream>
#include <string>

constexpr int accepted = 42, rejected = 43;

int main(int, char **argv) {
    int secret;
    std::ifstream(argv[1]) >> secret;
    std::ofstream message(std::string(argv[3]) + "teammessage.txt");
    for (int turn = 0; turn < 10; turn++) {
        int guess;
        if (!(std::cin >> guess)) {
            message << "Expected a guess.";
            return rejected;
        }
        std::cout << (guess < secret ? "higher" : guess > secret ? "lower" : "correct") << std::endl;
        if (guess == secret) return accepted;
    }
    message << "Ten guesses were not enough.";
    return rejected;
}
