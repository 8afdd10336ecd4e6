/* Stands in for Nettle where Debian's libarchive is linked statically. libarchive calls these only
 * after it has been given a passphrase, and it never is: an encrypted member is an error. */
#include <stdlib.h>

#define NEVER_CALLED(name)                                                                         \
    void nettle_##name(void) {                                                                     \
        abort();                                                                                   \
    }

NEVER_CALLED(aes128_encrypt)
NEVER_CALLED(aes128_set_encrypt_key)
NEVER_CALLED(aes192_encrypt)
NEVER_CALLED(aes192_set_encrypt_key)
NEVER_CALLED(aes256_encrypt)
NEVER_CALLED(aes256_set_encrypt_key)
NEVER_CALLED(hmac_sha1_digest)
NEVER_CALLED(hmac_sha1_set_key)
NEVER_CALLED(hmac_sha1_update)
NEVER_CALLED(pbkdf2_hmac_sha1)
