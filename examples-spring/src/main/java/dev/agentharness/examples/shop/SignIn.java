package dev.agentharness.examples.shop;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;

/** Two accounts, in place of a real directory. */
@Configuration(proxyBeanMethods = false)
class SignIn {
    @Bean
    UserDetailsService accounts(
            @Value("${CUSTOMER_PASSWORD}") String customer, @Value("${MANAGER_PASSWORD}") String manager) {
        return new InMemoryUserDetailsManager(
                User.withUsername("customer")
                        .password("{noop}" + customer)
                        .roles("CUSTOMER")
                        .build(),
                User.withUsername("manager")
                        .password("{noop}" + manager)
                        .roles("MANAGER")
                        .build());
    }

    @Bean
    SecurityFilterChain access(HttpSecurity http) {
        return http.authorizeHttpRequests(requests -> requests.requestMatchers("/actuator/health", "/error")
                        .permitAll()
                        .requestMatchers("/approvals/**")
                        .hasRole("MANAGER")
                        .anyRequest()
                        .authenticated())
                .httpBasic(Customizer.withDefaults())
                // Every change is a PUT, which a browser does not send for another site.
                .csrf(csrf -> csrf.disable())
                .build();
    }
}
