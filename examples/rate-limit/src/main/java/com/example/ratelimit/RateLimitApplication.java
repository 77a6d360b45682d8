package com.example.ratelimit;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

/** Has the server find the resources. */
@ApplicationPath("/")
public class RateLimitApplication extends Application {}
