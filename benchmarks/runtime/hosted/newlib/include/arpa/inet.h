/* Only the conversions of byte order, since there is no network. */
#pragma GCC system_header
#ifndef OPGAIN_ARPA_INET_H
#define OPGAIN_ARPA_INET_H

#include <endian.h>

#define htonl(x) htobe32(x)
#define htons(x) htobe16(x)
#define ntohl(x) be32toh(x)
#define ntohs(x) be16toh(x)

#endif
