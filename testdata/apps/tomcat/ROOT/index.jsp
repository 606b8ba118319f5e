<%@ page contentType="text/plain; charset=UTF-8" import="java.util.*" %>
<%
    Map<String, Integer> counts = new TreeMap<>();
    for (String word : request.getParameter("words").split(" ")) {
        counts.merge(word, 1, Integer::sum);
    }
%>
page: <%= counts %>, and ${6 * 7}
page: the server runs on <%= System.getProperty("java.vm.name") %> <%= System.getProperty("java.vm.info") %>
