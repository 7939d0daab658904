#include <algorithm>
#include <atomic>
#include <chrono>
#include <cinttypes>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <vector>

struct Noisy {
    std::string name;
    explicit Noisy(std::string given) : name(std::move(given))
    {
        std::cout << "up " << name << '\n';
    }
    virtual ~Noisy() { std::cout << "down " << name << '\n'; }
};

struct Derived : Noisy {
    using Noisy::Noisy;
};

Noisy global("global");
thread_local Noisy per_thread("thread");
std::mutex guard;

int main()
{
    static Noisy local("static");
    const std::lock_guard<std::mutex> held(guard);
    std::cout << per_thread.name << '\n';
    try {
        const std::shared_ptr<Noisy> made = std::make_shared<Derived>("shared");
        std::cout << (dynamic_cast<Derived *>(made.get()) != nullptr) << typeid(*made).name()
                  << '\n';
        std::cout << std::vector<int>().at(3);
    } catch (const std::out_of_range &) {
        std::cout << "caught\n";
    }

    std::map<std::string, double> values;
    std::istringstream words("b 2.5 a 1e-3");
    for (std::string word; words >> word;)
        words >> values[word];
    for (const auto &[word, value] : values)
        std::cout << std::setw(3) << word << ' ' << value << ' ' << std::to_string(value) << '\n';
    std::cout << std::hexfloat << 0.75 << ' ' << std::stoull("18446744073709551615") << '\n';

    std::ofstream("written.txt") << std::hex << 255 << '\n';
    std::string line;
    std::getline(std::ifstream("written.txt"), line);
    int number = 0;
    std::cin >> number;
    std::atomic<std::uint64_t> total{1};
    total += std::mt19937(number)();
    std::random_device()();
    const auto start = std::chrono::steady_clock::now();
    struct alignas(128) Wide {
        char byte;
    };
    const auto wide = std::make_unique<Wide>();
    std::cout << line << ' ' << total << ' ' << reinterpret_cast<std::uintptr_t>(wide.get()) % 128
              << ' ' << (std::chrono::steady_clock::now() >= start) << std::endl;
}
