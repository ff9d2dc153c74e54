#include "converters/firefox/json.h"

#include "base/table.h"
#include "base/text.h"

enum { NS_PER_MS = 1000000 };

void json_raw(struct json *json, const char *text)
{
    const size_t length = strlen(text);
    json->bytes += length;
    if (json->output)
        output_write(json->output, text, length);
}

void json_string(struct json *json, const char *text)
{
    AUTO_FREE char *escaped = text_escape(text, TEXT_JSON);
    json_raw(json, "\"");
    json_raw(json, escaped);
    json_raw(json, "\"");
}

void json_number(struct json *json, uint64_t number)
{
    if (json->output)
        output_u64(json->output, number);
    do
        json->bytes++;
    while (number /= 10);
}

void json_index(struct json *json, uint32_t index)
{
    if (index == NO_ID)
        json_raw(json, "null");
    else
        json_number(json, index);
}

void json_milliseconds(struct json *json, uint64_t time_ns)
{
    json_number(json, time_ns / NS_PER_MS);
    char decimals[8] = ".";
    size_t count = 0;
    for (uint32_t rest = time_ns % NS_PER_MS, worth = NS_PER_MS / 10; rest; rest %= worth, worth /= 10)
        decimals[++count] = (char)('0' + rest / worth);
    if (count)
        json_raw(json, decimals);
}

static void write_key(struct json *json, const char *name)
{
    json_raw(json, ",\n\"");
    json_raw(json, name);
    json_raw(json, "\":");
}

void json_begin_table(struct json *json, const char *name, size_t length)
{
    write_key(json, name);
    json_raw(json, "{\"length\":");
    json_number(json, length);
}

void json_begin_column(struct json *json, const char *name)
{
    write_key(json, name);
    json_raw(json, "[");
}

void json_constant_column(struct json *json, const char *name, const char *value, size_t length)
{
    json_begin_column(json, name);
    for (size_t row = 0; row < length; row++) {
        json_raw(json, row ? "," : "");
        json_raw(json, value);
    }
    json_raw(json, "]");
}
