// Writes and reads a document as JSON and CBOR, with Debian's nlohmann-json3-dev. usage: documents ROUNDS
#include <cstdio>
#include <nlohmann/json.hpp>

using nlohmann::json;

int main(int count, char **words)
{
    json orders = json::array();
    for (int i = 0; i < 4000; i++)
        orders.push_back({{"id", i * 7919},
                          {"customer", "Customer \"" + std::to_string(i % 613) + "\" of Zürich"},
                          {"note", std::string(20 + i % 150, 'a' + i % 26)},
                          {"price", i * 0.37},
                          {"is_paid", i % 3 == 0},
                          {"sizes", {i % 7, -i, i % 1000}}});
    size_t sum = 0;
    for (int rounds = count > 1 ? atoi(words[1]) : 1; rounds > 0; rounds--) {
        const json read = json::parse(orders.dump(2));
        sum += json::from_cbor(json::to_cbor(read)).dump().size();
    }
    printf("%zu\n", sum);
}
