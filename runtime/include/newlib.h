/* Start-up code that was written for newlib includes this to learn how it was configured. None of its options applies. */
