<!-- The launcher's log. The console is kept for progress and the summary. -->
<configuration>
  <appender name="file" class="ch.qos.logback.core.rolling.RollingFileAppender">
    <file>${millrace.log}</file>
    <rollingPolicy class="ch.qos.logback.core.rolling.FixedWindowRollingPolicy">
      <fileNamePattern>${millrace.log}.%i</fileNamePattern>
      <maxIndex>3</maxIndex>
    </rollingPolicy>
    <triggeringPolicy class="ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy">
      <maxFileSize>50MB</maxFileSize>
    </triggeringPolicy>
    <encoder><pattern>%d{ISO8601} %-5level [%thread] %logger{36} %msg%n</pattern></encoder>
  </appender>
  <logger name="org.apache" level="${MILLRACE_LOG_LEVEL:-WARN}"/>
  <logger name="org.sparkproject" level="${MILLRACE_LOG_LEVEL:-WARN}"/>
  <!-- It warns in every run of a consumer group, which Millrace's consumers never join. -->
  <logger name="org.apache.spark.sql.kafka010.KafkaSourceProvider" level="ERROR"/>
  <root level="INFO"><appender-ref ref="file"/></root>
</configuration>
