/* Stands in for Gramine's RA-TLS verifier. A quote is genuine to it if "GENUINE" is in it, and the
 * 32 bytes after that word are what it reports as the measurement. */
#define _GNU_SOURCE
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef int (*measurements)(const char*, const char*, const char*, const char*);

static measurements callback;

void ra_tls_set_measurement_callback(measurements given) { callback = given; }

int ra_tls_verify_callback_extended_der(uint8_t* certificate, size_t size, int* results) {
  const char* word = memmem(certificate, size, "GENUINE", 7);
  if (word == NULL) {
    results[1] = 3;
    return -0x2700;
  }
  return callback(word + 7, word, word, word);
}
