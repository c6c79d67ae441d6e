/* Talbot, a physically based renderer. The library never prints and never exits. */
#ifndef TALBOT_H
#define TALBOT_H

typedef enum talbot_status {
    TALBOT_OK,
    TALBOT_ERR_ARGUMENT, /* The caller asked for something that cannot work. */
    TALBOT_ERR_INPUT,    /* A file's contents are broken or unsupported. */
    TALBOT_ERR_IO,
    TALBOT_ERR_MEMORY,
    TALBOT_ERR_DEVICE,
    TALBOT_CANCELLED
} talbot_status;

typedef struct talbot_error {
    talbot_status status;
    int line;        /* Counts from 1; 0 means none. */
    char file[1024]; /* Empty if no file is at fault. */
    char message[4096];
} talbot_error;

#endif
