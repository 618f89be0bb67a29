/**
 * The Model Context Protocol: {@link dev.agentharness.mcp.McpConnection} uses a server's tools as skills, and {@link
 * dev.agentharness.mcp.McpService} serves skills and flows as tools.
 */
@NullMarked
package dev.agentharness.mcp;

import org.jspecify.annotations.NullMarked;
